"""The movement component, the speed stack, sprint rules and spatial queries."""
