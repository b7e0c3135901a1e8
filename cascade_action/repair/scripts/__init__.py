"""The format of plain SQL: each `.sql` file that no other format claims, taken as it is written."""
