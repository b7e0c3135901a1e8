"""The forges where pull requests are opened, behind one protocol."""
