package dev.keyturn.token.stores;

import dev.keyturn.base.Deadline;
import dev.keyturn.base.Durations;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.NotChecked;
import dev.keyturn.base.file.InputLimit;
import dev.keyturn.net.FanOut;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Collects the entries of one store, for a limited time. It is safe for many threads. */
public final class StoreListing {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final int AT_ONCE = 8;

    /** These are the values, by key. */
    public final Map<String, String> entries = new ConcurrentSkipListMap<>();

    /** These are the readers of the entries that have some, by key. */
    public final Map<String, List<StoreClient.Reader>> readers = new ConcurrentHashMap<>();

    public final Queue<NotChecked> unread = new ConcurrentLinkedQueue<>();

    private final Deadline end = Deadline.after(PATIENCE);
    private final AtomicLong size = new AtomicLong();
    private final Set<String> known;

    /** The known keys are those at which a token was seen before. They are read first, so that the time never runs out on them. */
    public StoreListing(Set<String> known) {
        this.known = known;
    }

    Set<String> known() {
        return known;
    }

    void add(String key, String value) {
        if (value.length() > InputLimit.HOLDER.bytes() || size.addAndGet(value.length()) > InputLimit.REPLY.bytes()) {
            unread.add(new NotChecked(key, "it is too large, or the store is"));
        } else {
            entries.put(key, value);
        }
    }

    /** Does the work for each key, and notes the keys for which it failed or there was no time. */
    void each(Collection<String> keys, Consumer<String> work) {
        FanOut.map(keys, AT_ONCE, key -> {
            if (!SecretStore.isPlain(key)) {
                return unread.add(new NotChecked(key, "its name is not plain enough for a command"));
            }
            if (end.hasPassed()) {
                return unread.add(
                        new NotChecked(key, "the search of this store ended after " + Durations.format(PATIENCE)));
            }
            try {
                work.accept(key);
                return true;
            } catch (KeyturnException e) {
                return unread.add(new NotChecked(key, e.getMessage()));
            }
        });
    }
}
