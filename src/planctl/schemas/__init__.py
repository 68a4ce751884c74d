"""JSON Schemas for the two JSON files that planctl writes."""
