"""Arrays in, arrays out. Nothing here knows text or networks."""
