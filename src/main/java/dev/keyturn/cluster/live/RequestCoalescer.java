package dev.keyturn.cluster.live;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Futures;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** Lets threads that ask the same at once share one request. Nobody gets an answer that was asked for before they asked. */
final class RequestCoalescer<T> {
    private final Map<String, Line> lines = new ConcurrentHashMap<>();

    private final class Line {
        private final AtomicReference<CompletableFuture<T>> next = new AtomicReference<>(new CompletableFuture<>());

        T ask(Supplier<T> question) {
            CompletableFuture<T> answer = requireNonNull(next.get());
            synchronized (this) {
                if (next.compareAndSet(answer, new CompletableFuture<>())) {
                    Futures.complete(answer, question);
                }
            }
            return Futures.join(answer);
        }
    }

    /** A failure is shared too. */
    T ask(String key, Supplier<T> question) {
        return lines.computeIfAbsent(key, each -> new Line()).ask(question);
    }
}
