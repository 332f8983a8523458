"""AMD MIGraphX programs, as the library and its driver print them."""
