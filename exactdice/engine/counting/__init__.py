"""The methods of counting, one file each."""
