package dev.keyturn.schedule;

import dev.keyturn.app.certificates.ExpiryScans;
import dev.keyturn.app.certificates.Gossip;
import dev.keyturn.app.certificates.Renewals;
import dev.keyturn.app.clusters.Clusters;
import dev.keyturn.app.tokens.Ghosts;
import dev.keyturn.app.tokens.OwnTokens;
import dev.keyturn.app.tokens.Tokens;
import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.notify.Notification;
import dev.keyturn.notify.Outbox;
import dev.keyturn.procedure.Procedures;
import dev.keyturn.store.Author;
import dev.keyturn.store.Preferences;
import dev.keyturn.token.rotation.Rotations;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/** Leads to everything that a schedule plans and runs with. */
public record Jobs(
        Wiring wiring,
        Preferences preferences,
        Author author,
        Procedures procedures,
        Rotations rotations,
        Tokens tokens,
        Renewals renewals) {
    public Instant now() {
        return wiring.clock().instant();
    }

    public Clusters clusters() {
        return tokens.clusters();
    }

    public ExpiryScans expiries() {
        return new ExpiryScans(wiring, preferences, clusters());
    }

    Ghosts ghosts() {
        return new Ghosts(wiring, preferences, clusters());
    }

    Gossip gossip() {
        return new Gossip(rotations, procedures);
    }

    OwnTokens ownTokens() {
        return new OwnTokens(wiring, preferences, clusters(), rotations, procedures);
    }

    /** Has people told of the notification, unless they have been told under that key. */
    void tellOnce(String key, Notification notification) {
        preferences.update(draft -> {
            if (Outbox.isNews(draft, key)) {
                Outbox.add(draft, notification);
            }
        });
    }

    /** Tells in one notification of those items that people have not been told of. */
    <T> void tellOnce(Collection<T> items, Function<T, String> key, Function<List<T>, Notification> notification) {
        if (!items.isEmpty()) {
            preferences.update(draft -> {
                List<T> news = items.stream()
                        .filter(item -> Outbox.isNews(draft, key.apply(item)))
                        .toList();
                if (!news.isEmpty()) {
                    Outbox.add(draft, notification.apply(news));
                }
            });
        }
    }
}
