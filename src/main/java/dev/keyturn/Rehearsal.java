package dev.keyturn;

import dev.keyturn.base.Threads;
import dev.keyturn.ui.Tour;

/** Runs the demo with nobody at the window. The installer archives the classes that this loads. */
public final class Rehearsal {
    private Rehearsal() {}

    public static void main(String[] arguments) {
        Threads.start("tour", () -> {
            try {
                Tour.walk();
            } catch (RuntimeException e) {
                System.err.println("the tour failed: " + e);
                Runtime.getRuntime().halt(1);
            }
        });
        Main.main(new String[] {"demo"});
    }
}
