package dev.keyturn.base;

import java.util.concurrent.ThreadFactory;

/** Background threads, which never keep the process alive. */
public final class Threads {
    private Threads() {}

    public static ThreadFactory named(String name) {
        return work -> {
            Thread thread = new Thread(work, "keyturn-" + name);
            thread.setDaemon(true);
            return thread;
        };
    }

    public static Thread start(String name, Runnable work) {
        Thread thread = named(name).newThread(work);
        thread.start();
        return thread;
    }
}
