package dev.keyturn.cluster.live;

import dev.keyturn.base.Futures;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Asks each question only once, after it has been switched on. Planning 400 rotations would otherwise ask every agent 400 times. */
final class RequestCache {
    private final Map<String, CompletableFuture<Object>> answers = new ConcurrentHashMap<>();
    private volatile boolean on;

    void switchOn() {
        on = true;
    }

    /** A failure is remembered too. */
    @SuppressWarnings("unchecked") // Each key stands for one question, and so for one type.
    <T> T recall(String key, Supplier<T> question) {
        if (!on) {
            return question.get();
        }
        CompletableFuture<Object> fresh = new CompletableFuture<>();
        CompletableFuture<Object> known = answers.putIfAbsent(key, fresh);
        if (known == null) {
            Futures.complete(fresh, question::get);
        }
        return (T) Futures.join(known == null ? fresh : known);
    }
}
