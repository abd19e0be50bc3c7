"""How each kind of run is planned, played, extended and finished."""
