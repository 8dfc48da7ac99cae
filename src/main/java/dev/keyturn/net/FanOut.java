package dev.keyturn.net;

import dev.keyturn.base.Futures;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Threads;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** Does the same work for many nodes, a bounded number at a time. */
public final class FanOut {
    public static final int WIDTH = 32;

    /** A trial fans out several times a second, so the threads are used again. They have no limit, since work may fan out in turn. */
    private static final Executor THREADS = Executors.newCachedThreadPool(Threads.named("fan-out"));

    private FanOut() {}

    /** Returns the results in the items' order. All the work has ended when this returns, also when it throws the first failure. */
    public static <T, R> List<R> map(Collection<T> items, Function<T, R> work) {
        return map(items, WIDTH, work);
    }

    public static <T, R> List<R> map(Collection<T> items, int width, Function<T, R> work) {
        if (items.size() <= 1) {
            return items.stream().map(work).toList();
        }
        Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();
        List<CompletableFuture<R>> results = items.stream()
                .map(item -> CompletableFuture.supplyAsync(() -> work.apply(item), waiting::add))
                .toList();
        for (int worker = 0; worker < Math.min(width, items.size()); worker++) {
            THREADS.execute(() -> {
                for (Runnable next = waiting.poll(); next != null; next = waiting.poll()) {
                    next.run();
                }
            });
        }
        Futures.join(CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new)));
        return results.stream().map(CompletableFuture::join).toList();
    }

    /** Returns the items that pass the test, in their order. */
    public static <T> List<T> filter(Collection<T> items, Predicate<T> test) {
        return present(items, item -> Optional.of(item).filter(test));
    }

    /** Returns the results that are present, in the items' order. */
    public static <T, R> List<R> present(Collection<T> items, Function<T, Optional<R>> work) {
        return map(items, work).stream().flatMap(Optional::stream).toList();
    }

    /** Joins the results into one list, in the items' order. */
    public static <T, R> List<R> flatMap(Collection<T> items, Function<T, List<R>> work) {
        return map(items, work).stream().flatMap(List::stream).toList();
    }

    public static <T> void forEach(Collection<T> items, Consumer<T> work) {
        map(items, item -> {
            work.accept(item);
            return true;
        });
    }

    /** Returns the results of the items for which the work did not fail in an expected way, in the items' order. */
    public static <T, R> List<R> successes(Collection<T> items, Function<T, R> work) {
        return present(items, item -> Attempt.of(() -> work.apply(item)));
    }

    /** Returns the items for which the work failed in an expected way, in their order, each with its failure. */
    public static <T> Map<T, KeyturnException> failures(Collection<T> items, Consumer<T> work) {
        Map<T, KeyturnException> failures = new LinkedHashMap<>();
        present(items, item -> {
                    try {
                        work.accept(item);
                        return Optional.empty();
                    } catch (KeyturnException e) {
                        return Optional.of(Map.entry(item, e));
                    }
                })
                .forEach(failed -> failures.put(failed.getKey(), failed.getValue()));
        return failures;
    }
}
