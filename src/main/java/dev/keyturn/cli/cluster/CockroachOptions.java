package dev.keyturn.cli.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.app.Workspace;
import dev.keyturn.app.clusters.Clusters;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Cancellation;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cluster.live.CockroachCluster;
import dev.keyturn.cluster.saved.CockroachForm;
import dev.keyturn.cluster.saved.SavedCockroach;
import dev.keyturn.cockroach.CookieText;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Holds what is particular to a CockroachDB cluster in {@code cluster add} and {@code cluster update}. */
final class CockroachOptions {
    @Option(
            names = "--cockroach",
            paramLabel = "URL[,URL]",
            description = "CockroachDB's HTTP addresses, tried in turn. With no scheme and no port: https and 8080.")
    private List<String> addresses = new ArrayList<>();

    @Option(
            names = "--cookie-file",
            paramLabel = "F",
            description = "Holds what 'cockroach auth-session login --only-cookie' prints.")
    private @Nullable String cookieFile;

    @Option(names = "--user", paramLabel = "U", description = "A CockroachDB user to sign in as.")
    private @Nullable String user;

    @Option(names = "--password-file", paramLabel = "F", description = "Holds that user's password.")
    private @Nullable String passwordFile;

    @Option(names = "--no-login", description = "Read CockroachDB without a login.")
    private boolean noLogin;

    boolean isUsed() {
        return !addresses.isEmpty() || cookieFile != null || user != null || passwordFile != null || noLogin;
    }

    /** When a saved cluster is edited, whatever is not given stays as it was. */
    CockroachForm fill(CommandContext cli, String name, @Nullable SavedCockroach before, ConnectionOptions shared) {
        shared.requireNothingOfConsul();
        CockroachForm form = new CockroachForm(name, before);
        shared.fillShared(form, addresses, cli);
        boolean byPassword = user != null || passwordFile != null;
        if (Collections.frequency(List.of(noLogin, cookieFile != null, byPassword), true) > 1) {
            throw new BadInputException(
                    "more than one way to sign in was given", "give a cookie, or a user with a password, or neither");
        }
        if (noLogin) {
            form.noLogin();
        } else if (cookieFile != null) {
            form.cookie(cli.terminal.parse(cookieFile, CookieText::parse));
        } else if (byPassword) {
            form.password(
                    requireNonNullElse(user, ""),
                    passwordFile != null
                            ? cli.terminal.readPassword(passwordFile)
                            : Subcommand.askSecret(cli, "Password of " + user + ": ", "pass --password-file F"));
        }
        return form;
    }

    int save(
            CommandContext cli,
            boolean json,
            Supplier<Workspace> workspace,
            String name,
            @Nullable SavedCockroach before,
            ConnectionOptions shared) {
        CockroachForm form = fill(cli, name, before, shared);
        SavedCockroach cluster = form.build();
        Clusters clusters = workspace.get().clusters();
        CockroachCluster.Discovery found =
                shared.saveTrusting(form, () -> clusters.save(form.build(), before == null, Cancellation.never()));
        found.problems().forEach(problem -> cli.terminal.warn(problem.source() + ": " + problem.message()));
        return cli.answer(
                json,
                ClusterOutput.json(form.build(), found),
                (before == null ? "Added " : "Updated ") + cluster.name() + ": " + ClusterOutput.summary(cluster, found)
                        + ".");
    }
}
