"""Stock rules: stamina, regeneration, damage and death, zones and auras."""
