package dev.keyturn.app.clusters;

import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cluster.route.HostRules;
import dev.keyturn.cluster.route.UnapprovedCommands;
import dev.keyturn.cluster.saved.ClusterDirectory;
import dev.keyturn.store.EncryptedExport;
import dev.keyturn.store.Preferences;
import dev.keyturn.token.inventory.TokenNotes;
import dev.keyturn.token.stores.SecretStore;
import dev.keyturn.token.stores.SecretStores;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Hands a cluster's settings to a colleague, and takes one's. None of it reaches a cluster, or runs a command. */
public record ClusterSharing(Wiring wiring, Preferences preferences) {

    public void export(String cluster, boolean withCredentials, Secret password, Path file) {
        if (wiring.folder().preferencesFiles().stream()
                .anyMatch(own -> own.toAbsolutePath()
                        .normalize()
                        .equals(file.toAbsolutePath().normalize()))) {
            throw new BadInputException(file + " is the preferences themselves", "choose another file");
        }
        ClusterExport whole = ClusterExport.of(preferences, cluster);
        ClusterExport export = withCredentials ? whole : whole.withoutCredentials();
        OutputFolder.writeFile(file, EncryptedExport.seal(ClusterExport.SECTION, export, password, wiring.work()));
        String message =
                "Exported the cluster " + (withCredentials ? "with" : "without") + " its credentials, to " + file;
        preferences.update(draft -> wiring.log(draft, cluster, "cluster-exported", message));
    }

    /** Returns nothing if the password is wrong. */
    public static Optional<ClusterExport> read(byte[] bytes, String source, Secret password) {
        Optional<ClusterExport> read = EncryptedExport.open(ClusterExport.SECTION, bytes, source, password);
        if (read.filter(ClusterExport.SECTION.empty()::equals).isPresent()) {
            throw new BadInputException(
                    source + " holds no exported cluster", "choose a file that 'keyturn cluster export' wrote");
        }
        return read;
    }

    public static KeyturnException wrongPassword(String source) {
        return new KeyturnException(
                ErrorCode.WRONG_PASSPHRASE, "the password does not open " + source, "ask whoever exported it");
    }

    /** Imports the cluster, under the other name unless that is blank. Its commands wait for approval, except those of a store that is here already. */
    public ClusterExport take(ClusterExport read, String otherName) {
        ClusterExport export = otherName.isBlank() ? read : read.named(otherName);
        String name = export.cluster().name();
        preferences.update(draft -> {
            ClusterDirectory.of(draft).requireFreeName(name);
            List<String> fresh = new ArrayList<>(export.commands());
            for (SecretStore store : export.stores()) {
                Optional<SecretStore> present = draft.get(SecretStores.SECTION).find(store.name());
                if (present.filter(each -> !each.commands().equals(store.commands()))
                        .isPresent()) {
                    throw new KeyturnException(
                            ErrorCode.NAME_TAKEN,
                            "there is a store '" + store.name() + "' with other commands already",
                            "remove it, or have your colleague rename theirs");
                }
                present.ifPresentOrElse(
                        same -> fresh.removeAll(same.commands()),
                        () -> draft.change(SecretStores.SECTION, stores -> stores.with(store)));
            }
            export.cluster().saveIn(draft);
            draft.change(HostRules.SECTION, rules -> rules.replacing(name, export.hosts()));
            TokenNotes.replace(draft, name, export.tokens());
            draft.change(UnapprovedCommands.SECTION, waiting -> waiting.with(fresh));
            wiring.log(draft, name, "cluster-imported", "Imported the cluster");
        });
        return export;
    }

    /** Returns the commands in this cluster's settings that still wait for approval. */
    public List<String> unreviewed(String cluster) {
        Set<String> waiting = preferences.get(UnapprovedCommands.SECTION).commands();
        if (waiting.isEmpty() || ClusterDirectory.of(preferences).find(cluster).isEmpty()) {
            return List.of();
        }
        Set<String> commands =
                new LinkedHashSet<>(ClusterExport.of(preferences, cluster).commands());
        preferences.get(SecretStores.SECTION).all().forEach(store -> commands.addAll(store.commands()));
        return commands.stream().filter(waiting::contains).toList();
    }

    /** Approves exactly the commands that were shown. */
    public void approve(String cluster, List<String> shown) {
        preferences.update(draft -> {
            draft.change(UnapprovedCommands.SECTION, waiting -> waiting.without(shown));
            wiring.log(
                    draft,
                    cluster,
                    "commands-approved",
                    "Approved " + PlainText.count(shown.size(), "imported command"));
        });
    }
}
