package dev.keyturn.cli;

import static java.util.Objects.requireNonNull;

import dev.keyturn.base.Release;
import dev.keyturn.cli.cert.CaBackup;
import dev.keyturn.cli.cert.CaCreate;
import dev.keyturn.cli.cert.CaImport;
import dev.keyturn.cli.cert.CaIssue;
import dev.keyturn.cli.cert.CaList;
import dev.keyturn.cli.cert.CaRemove;
import dev.keyturn.cli.cert.CaRenew;
import dev.keyturn.cli.cert.CaRotate;
import dev.keyturn.cli.cert.CertCompromised;
import dev.keyturn.cli.cert.CertInspect;
import dev.keyturn.cli.cert.CertRenew;
import dev.keyturn.cli.cert.CertScan;
import dev.keyturn.cli.cert.CertUnwatch;
import dev.keyturn.cli.cert.CertWatch;
import dev.keyturn.cli.cluster.ClusterAdd;
import dev.keyturn.cli.cluster.ClusterAdopt;
import dev.keyturn.cli.cluster.ClusterApprove;
import dev.keyturn.cli.cluster.ClusterCheck;
import dev.keyturn.cli.cluster.ClusterExportCommand;
import dev.keyturn.cli.cluster.ClusterImport;
import dev.keyturn.cli.cluster.ClusterList;
import dev.keyturn.cli.cluster.ClusterRemove;
import dev.keyturn.cli.cluster.ClusterSecret;
import dev.keyturn.cli.cluster.ClusterUpdate;
import dev.keyturn.cli.cluster.HostAdd;
import dev.keyturn.cli.cluster.HostCheck;
import dev.keyturn.cli.cluster.HostList;
import dev.keyturn.cli.cluster.HostRemove;
import dev.keyturn.cli.gossip.GossipList;
import dev.keyturn.cli.gossip.GossipRotate;
import dev.keyturn.cli.join.InitCommand;
import dev.keyturn.cli.join.InitTokenCommand;
import dev.keyturn.cli.join.JoinCommand;
import dev.keyturn.cli.join.JoinTokenCreate;
import dev.keyturn.cli.join.JoinTokenList;
import dev.keyturn.cli.join.JoinTokenRevoke;
import dev.keyturn.cli.join.JoinTokenScript;
import dev.keyturn.cli.join.JoinTokenShow;
import dev.keyturn.cli.join.JoinTokenSign;
import dev.keyturn.cli.join.RenewCommand;
import dev.keyturn.cli.join.ServeCommand;
import dev.keyturn.cli.preferences.ActivityCommand;
import dev.keyturn.cli.preferences.PreferencesPassphrase;
import dev.keyturn.cli.preferences.PreferencesRestore;
import dev.keyturn.cli.preferences.PreferencesSet;
import dev.keyturn.cli.rotation.RotationApprove;
import dev.keyturn.cli.rotation.RotationClear;
import dev.keyturn.cli.rotation.RotationClients;
import dev.keyturn.cli.rotation.RotationColleagues;
import dev.keyturn.cli.rotation.RotationForget;
import dev.keyturn.cli.rotation.RotationList;
import dev.keyturn.cli.rotation.RotationResume;
import dev.keyturn.cli.rotation.RotationRollback;
import dev.keyturn.cli.rotation.RotationSecret;
import dev.keyturn.cli.rotation.RotationShow;
import dev.keyturn.cli.schedule.NotifyAdd;
import dev.keyturn.cli.schedule.NotifyList;
import dev.keyturn.cli.schedule.NotifyRemove;
import dev.keyturn.cli.schedule.NotifyTry;
import dev.keyturn.cli.schedule.ReportCommand;
import dev.keyturn.cli.schedule.ScheduleAdd;
import dev.keyturn.cli.schedule.ScheduleApprove;
import dev.keyturn.cli.schedule.ScheduleDismiss;
import dev.keyturn.cli.schedule.ScheduleList;
import dev.keyturn.cli.schedule.ScheduleRemove;
import dev.keyturn.cli.schedule.ScheduleRun;
import dev.keyturn.cli.token.GhostsRepair;
import dev.keyturn.cli.token.GhostsScan;
import dev.keyturn.cli.token.GrantList;
import dev.keyturn.cli.token.StoreAdd;
import dev.keyturn.cli.token.StoreList;
import dev.keyturn.cli.token.StoreRemove;
import dev.keyturn.cli.token.TokenAuditCommand;
import dev.keyturn.cli.token.TokenCreate;
import dev.keyturn.cli.token.TokenDeliver;
import dev.keyturn.cli.token.TokenEditCommand;
import dev.keyturn.cli.token.TokenHolders;
import dev.keyturn.cli.token.TokenListCommand;
import dev.keyturn.cli.token.TokenMaxAge;
import dev.keyturn.cli.token.TokenRetire;
import dev.keyturn.cli.token.TokenRevoke;
import dev.keyturn.cli.token.TokenRotate;
import dev.keyturn.cli.token.TokenScanCommand;
import dev.keyturn.cli.token.TokenShow;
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
                    "Map, audit, create, rotate, retire and revoke ACL tokens.",
                    TokenListCommand.class,
                    TokenShow.class,
                    TokenHolders.class,
                    TokenScanCommand.class,
                    TokenAuditCommand.class,
                    TokenCreate.class,
                    TokenEditCommand.class,
                    TokenDeliver.class,
                    TokenRotate.class,
                    TokenRetire.class,
                    TokenRevoke.class,
                    TokenMaxAge.class),
            group("policy", "See the ACL policies, and which tokens have each.", GrantList.Policies.class),
            group("role", "See the ACL roles, and which tokens have each.", GrantList.Roles.class),
            group(
                    "rotation",
                    "Follow, resume and roll back rotations.",
                    RotationList.class,
                    RotationShow.class,
                    RotationResume.class,
                    RotationApprove.class,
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
                    CertCompromised.class,
                    CertWatch.class,
                    CertUnwatch.class),
            group(
                    "ca",
                    "Keep the CAs that Keyturn signs with, and renew one or roll it over.",
                    CaImport.class,
                    CaCreate.class,
                    CaList.class,
                    CaIssue.class,
                    CaRenew.class,
                    CaRotate.class,
                    CaBackup.class,
                    CaRemove.class),
            group("gossip", "See and rotate Consul's gossip key.", GossipList.class, GossipRotate.class),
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
            group(
                    "schedule",
                    "Have secrets replaced by themselves.",
                    ScheduleAdd.class,
                    ScheduleList.class,
                    ScheduleApprove.class,
                    ScheduleRun.class,
                    ScheduleDismiss.class,
                    ScheduleRemove.class),
            group(
                    "notify",
                    "Say who is told of what Keyturn does and finds.",
                    NotifyAdd.class,
                    NotifyList.class,
                    NotifyTry.class,
                    NotifyRemove.class),
            single(ReportCommand.class),
            single(ActivityCommand.class),
            group(
                    "preferences",
                    "Look after the encrypted preferences.",
                    PreferencesPassphrase.class,
                    PreferencesRestore.class,
                    PreferencesSet.class),
            single(ExplainCommand.class),
            single(CompletionCommand.class),
            single(ManualCommand.class));

    private Commands() {}

    @Command(
            name = "keyturn",
            mixinStandardHelpOptions = true,
            scope = ScopeType.INHERIT,
            description =
                    "Rotates Consul ACL tokens without an outage, watches and renews Consul's and CockroachDB's certificates, and admits new nodes. With no arguments, opens the window.")
    static final class Root {}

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
        root.getCommandSpec().version("keyturn " + Release.version());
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
