"""Finding faces: five points and a yaw, with YuNet or with the built-in finder."""
