package dev.keyturn.rotation;

/** Follows a running rotation. It is called from the rotation's threads. */
public interface RotationListener {
    RotationListener NONE = new RotationListener() {};

    default void changed(Rotation rotation) {}

    /** What the rotation is doing or waiting for just now. */
    default void doing(String status) {}
}
