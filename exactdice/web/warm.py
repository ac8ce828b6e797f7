"""Importing this answers the example once, so that whatever loads on first use is loaded before the forks."""

from exactdice.web.api import respond

respond({"text": respond({"action": "start"})["example"]})
