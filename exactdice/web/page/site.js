// The example, the gallery and the notation; for a published page also its engine, and perhaps the game that it is for.

export const site = await (await fetch("site.json", { cache: "no-cache" })).json();
