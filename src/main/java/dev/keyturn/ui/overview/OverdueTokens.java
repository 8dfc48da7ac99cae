package dev.keyturn.ui.overview;

import dev.keyturn.base.KeyturnException;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.net.FanOut;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.token.inventory.TokenList;
import dev.keyturn.ui.common.BackgroundTask;
import dev.keyturn.ui.session.Session;
import java.time.temporal.ChronoUnit;
import java.util.List;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;

/** Finds the tokens past their maximum age. Only clusters that have one are asked. */
public final class OverdueTokens {
    /** Holds one cluster's overdue tokens. {@code trouble} says what could not be read, if anything. */
    record Found(String cluster, List<ListedToken> overdue, String trouble) {}

    final ObjectProperty<List<Found>> found = new SimpleObjectProperty<>(List.of());
    private final Session session;
    private final BackgroundTask asking = new BackgroundTask();

    public OverdueTokens(Session session) {
        this.session = session;
        session.notes.subscribe(notes -> load());
        session.minute.map(minute -> minute.truncatedTo(ChronoUnit.HOURS)).subscribe((before, now) -> load());
    }

    public void load() {
        List<String> limited = session.consulClusters().stream()
                .map(SavedConsul::name)
                .filter(session.notes.get()::limitsAge)
                .toList();
        asking.start(() -> FanOut.map(limited, this::ask), found::set, failure -> found.set(List.of()));
    }

    private Found ask(String cluster) {
        try {
            TokenList list = session.workspace.tokens().list(cluster);
            return new Found(
                    cluster,
                    list.all().stream()
                            .filter(token -> token.isOverdue(session.now()))
                            .toList(),
                    list.unchecked().stream()
                            .findFirst()
                            .map(each -> each.source() + ": " + each.message())
                            .orElse(""));
        } catch (KeyturnException e) {
            return new Found(cluster, List.of(), e.getMessage());
        }
    }
}
