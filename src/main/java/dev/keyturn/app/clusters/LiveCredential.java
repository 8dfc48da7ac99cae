package dev.keyturn.app.clusters;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Secret;
import dev.keyturn.cluster.route.UnapprovedCommands;
import dev.keyturn.cluster.saved.SavedConsul;
import dev.keyturn.consul.client.TokenSupplier;
import dev.keyturn.consul.client.TokenText;
import dev.keyturn.host.LocalCommand;
import dev.keyturn.host.Workstation;
import dev.keyturn.store.Sections;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Provides a saved cluster's token as it is now. A token command is run once for each piece of work, and again after a 403. */
final class LiveCredential implements TokenSupplier {
    private final Supplier<SavedConsul> source;
    private final Sections preferences;
    private final Workstation machine;
    private volatile SavedConsul lastKnown;
    private @Nullable Secret fetched;

    LiveCredential(SavedConsul first, Supplier<SavedConsul> source, Sections preferences, Workstation machine) {
        this.lastKnown = first;
        this.source = source;
        this.preferences = preferences;
        this.machine = machine;
    }

    @Override
    public Secret get() {
        SavedConsul cluster = cluster();
        LocalCommand command = cluster.tokenCommand();
        if (command == null && cluster.token().isEmpty()) {
            throw new KeyturnException(
                    ErrorCode.NO_CREDENTIAL,
                    cluster.name() + " was imported without its credentials",
                    "give it a token ('keyturn cluster update --token-file F')");
        }
        return command == null ? cluster.token() : fetch(command, Secret.of(""));
    }

    @Override
    public boolean renew(Secret refused) {
        LocalCommand command = cluster().tokenCommand();
        return !(command == null ? get() : fetch(command, refused)).equals(refused);
    }

    @Override
    public Secret weaker() {
        return requireNonNullElse(cluster().agentToken(), Secret.of(""));
    }

    private synchronized Secret fetch(LocalCommand command, Secret outdated) {
        if (fetched == null) {
            preferences.get(UnapprovedCommands.SECTION).require(command.text());
        }
        if (fetched == null || fetched.equals(outdated)) {
            try {
                fetched = TokenText.parse(
                        machine.fetch(command, "the token command").reveal(), "the token command's output");
            } catch (KeyturnException e) {
                // A 403 may be about something else, and a store that is down must not keep a token from being
                // restored.
                if (fetched == null) {
                    throw e;
                }
            }
        }
        return fetched;
    }

    private SavedConsul cluster() {
        try {
            lastKnown = source.get();
        } catch (KeyturnException e) {
            // Preferences that fail in the middle of a trial must not keep a token from being restored.
            Logger.getLogger(LiveCredential.class.getName()).log(Level.WARNING, "using the last known credential", e);
        }
        return lastKnown;
    }
}
