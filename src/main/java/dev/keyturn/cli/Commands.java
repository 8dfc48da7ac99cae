package dev.keyturn.cli;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Release;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ScopeType;

/** Builds the tree of commands. */
final class Commands {
    private static final List<Entry> ALL = List.of(
            single(DemoCommand.class),
            group(
                    "cluster",
                    "Add, test and remove clusters.",
                    ClusterAdd.class,
                    ClusterList.class,
                    ClusterCheck.class,
                    ClusterUpdate.class,
                    ClusterSecret.class,
                    ClusterAdopt.class,
                    ClusterExportCommand.class,
                    ClusterImport.class,
                    ClusterApprove.class,
                    ClusterRemove.class),
            group(
                    "host",
                    "Say how nodes' files and shells are reached.",
                    HostAdd.class,
                    HostList.class,
                    HostCheck.class,
                    HostRemove.class),
            group(
                    "store",
                    "Say how secret stores, such as Vault, are read and written.",
                    StoreAdd.class,
                    StoreList.class,
                    StoreRemove.class),
            group(
                    "token",
                    "List, inspect, rotate and revoke ACL tokens.",
                    TokenListCommand.class,
                    TokenShow.class,
                    TokenHolders.class,
                    TokenRotate.class,
                    TokenRevoke.class,
                    TokenMaxAge.class),
            group(
                    "rotation",
                    "Follow, resume and roll back rotations.",
                    RotationList.class,
                    RotationShow.class,
                    RotationResume.class,
                    RotationRollback.class,
                    RotationSecret.class,
                    RotationClients.class,
                    RotationForget.class,
                    RotationColleagues.class,
                    RotationClear.class),
            group(
                    "ghosts",
                    "Find and repair services that are frozen in the catalog.",
                    GhostsScan.class,
                    GhostsRepair.class),
            group(
                    "cert",
                    "Inspect and renew certificates, and see what expires when.",
                    CertInspect.class,
                    CertScan.class,
                    CertRenew.class,
                    CertWatch.class,
                    CertUnwatch.class),
            group(
                    "ca",
                    "Keep the CAs that Keyturn signs with, and roll one over.",
                    CaImport.class,
                    CaCreate.class,
                    CaList.class,
                    CaIssue.class,
                    CaRotate.class,
                    CaBackup.class,
                    CaRemove.class),
            group(
                    "join-token",
                    "Admit new nodes.",
                    JoinTokenCreate.class,
                    JoinTokenList.class,
                    JoinTokenShow.class,
                    JoinTokenRevoke.class,
                    JoinTokenScript.class,
                    JoinTokenSign.class),
            single(ServeCommand.class),
            single(JoinCommand.class),
            single(RenewCommand.class),
            single(InitTokenCommand.class),
            single(InitCommand.class),
            single(ActivityCommand.class),
            group(
                    "preferences",
                    "Look after the encrypted preferences.",
                    PreferencesPassphrase.class,
                    PreferencesRestore.class,
                    PreferencesSet.class),
            single(CompletionCommand.class),
            single(ManualCommand.class));

    private Commands() {}

    @Command(
            name = "keyturn",
            mixinStandardHelpOptions = true,
            versionProvider = Version.class,
            scope = ScopeType.INHERIT,
            description =
                    "Rotates Consul ACL tokens without an outage, watches and renews Consul's and CockroachDB's certificates, and admits new nodes. With no arguments, opens the window.")
    static final class Root {}

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"keyturn " + Release.version()};
        }
    }

    /** A group has a description; a command that stands alone has its own. */
    private record Entry(String name, @Nullable String description, List<Class<?>> commands) {}

    static CommandLine all() {
        return parser(ALL);
    }

    /** Builds only the command that the arguments name, if they name one, because reading all the others takes longer than most commands run. */
    static CommandLine parserFor(String... arguments) {
        return parser(ALL.stream()
                .filter(entry -> entry.name.equals(arguments[0]))
                .flatMap(entry -> entry.commands.stream()
                        .filter(command -> entry.description == null
                                || (arguments.length > 1 && nameOf(command).equals(arguments[1])))
                        .map(command -> List.of(new Entry(entry.name, entry.description, List.of(command)))))
                .findFirst()
                .orElse(ALL));
    }

    private static CommandLine parser(List<Entry> entries) {
        CommandLine root = new CommandLine(new Root());
        for (Entry entry : entries) {
            CommandLine parent = root;
            if (entry.description != null) {
                CommandSpec group = CommandSpec.create().name(entry.name);
                group.usageMessage().description(entry.description);
                parent = new CommandLine(group);
                root.addSubcommand(parent);
            }
            for (Class<?> command : entry.commands) {
                parent.addSubcommand(command);
            }
        }
        return root;
    }

    private static Entry single(Class<?> command) {
        return new Entry(nameOf(command), null, List.of(command));
    }

    private static Entry group(String name, String description, Class<?>... commands) {
        return new Entry(name, description, List.of(commands));
    }

    private static String nameOf(Class<?> command) {
        return requireNonNull(command.getAnnotation(Command.class)).name();
    }
}
