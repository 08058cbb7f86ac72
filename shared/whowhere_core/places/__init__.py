"""Where each shot is: places that users teach, places that recur, scenes and credits."""
