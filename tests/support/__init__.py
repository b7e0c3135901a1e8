"""Servers, stand-ins and builders that the tests share."""
