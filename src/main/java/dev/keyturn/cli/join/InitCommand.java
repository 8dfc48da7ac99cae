package dev.keyturn.cli.join;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.Terminal;
import dev.keyturn.cluster.saved.SavedCockroach;
import dev.keyturn.cockroach.CockroachProfiles;
import dev.keyturn.join.init.CaFolder;
import dev.keyturn.join.init.ClusterInit;
import dev.keyturn.join.init.InitPeers;
import dev.keyturn.join.init.InitToken;
import dev.keyturn.join.node.NodeFolder;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.x509.HostNames;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "init",
        description =
                "On each new CockroachDB node, in any order: agree on a CA and fill the node's folder. Certificates that are there are kept.")
public final class InitCommand extends Subcommand {
    @Option(names = "--init-token-file", paramLabel = "F", description = "Holds what 'keyturn init-token' made.")
    private @Nullable String tokenFile;

    @Option(
            names = "--listen",
            paramLabel = "HOST:PORT",
            description = "Where this node listens. Use the port that CockroachDB will.")
    private @Nullable String listen;

    @Option(
            names = "--advertise",
            paramLabel = "HOST:PORT",
            description = "This node as it stands in --peers, and its certificate's name. Default: --listen.")
    private @Nullable String advertise;

    @Option(
            names = "--peers",
            paramLabel = "HOST:PORT,...",
            description = "All nodes' advertised addresses, the same on each. The first becomes the CA.")
    private List<String> peers = new ArrayList<>();

    @Option(names = "--single-node", description = "Do it all here, for a cluster of one.")
    private boolean single;

    @Option(
            names = "--host",
            paramLabel = "NAME[,NAME]",
            description =
                    "A single node's names. Among peers, further names that the first node puts in every certificate.")
    private List<String> hosts = new ArrayList<>();

    @Option(
            names = "--dir",
            paramLabel = "D",
            required = true,
            description = "CockroachDB's --certs-dir. The first node also writes D-ca.")
    private String folder = "";

    @Option(names = "--ca-cert", paramLabel = "F", description = "Your own CA. Only the first node reads it.")
    private @Nullable String caCertificate;

    @Option(names = "--ca-key", paramLabel = "F", description = "Its key.")
    private @Nullable String caKey;

    @Option(names = "--password-file", paramLabel = "F", description = "Opens that key. Otherwise a prompt.")
    private @Nullable String passwordFile;

    @Option(
            names = "--if-needed",
            description = "Do nothing, and tell no peer, if the folder's certificates are valid.")
    private boolean ifNeeded;

    @Override
    public int run(CommandContext cli) {
        requireOneWay();
        List<String> names = HostNames.parse(hosts);
        if (single) {
            CockroachProfiles.node(names);
        }
        NodeFolder node = new NodeFolder(OutputFolder.at(folder));
        InitPeers among = single ? null : InitPeers.of(peers, requireNonNull(listen), advertise);
        String host = among == null ? names.get(0) : among.self().host();
        ClusterInit.Result result =
                ifNeeded && ClusterInit.isReady(node, host, cli.wiring.clock().instant())
                        ? new ClusterInit.Result(List.of(), null)
                        : shakeHands(cli, node, among, names);
        Endpoint self = among == null ? new Endpoint(true, host, CockroachProfiles.USUAL_PORT) : among.self();
        String start = CockroachProfiles.startCommand(
                node.files().toString(),
                among == null ? "" : among.listen().authority(),
                self.authority(),
                among == null ? List.of() : among.addresses(),
                List.of());
        Path caFolder = result.caFolder();
        List<String> next = caFolder == null ? List.of() : next(caFolder, host, among);
        Json object = new Json()
                .put("dir", node.files().toString())
                .put("made", result.made())
                .put("caDir", caFolder == null ? null : caFolder.toString())
                .put("start", start)
                .put("next", next);
        String outcome = result.made().isEmpty()
                ? node.files() + " has its certificates already"
                : "Wrote " + String.join(", ", result.made()) + " in " + node.files();
        return cli.answer(json, object, () -> {
            cli.terminal.print(outcome + ". Start the node with:");
            cli.terminal.print("  " + start);
            if (caFolder != null) {
                cli.terminal.print(
                        caFolder
                                + " has the CA's key and root's client certificate. Run these next, then move it off this node:");
                next.forEach(command -> cli.terminal.print("  " + command));
            }
        });
    }

    private void requireOneWay() {
        if (single
                ? hosts.isEmpty() || tokenFile != null || listen != null || advertise != null || !peers.isEmpty()
                : tokenFile == null || listen == null || peers.isEmpty()) {
            throw new BadInputException(
                    "the options do not go together, or some are missing",
                    "give either --init-token-file, --listen and --peers, or --single-node and --host");
        }
        if ((caCertificate == null) != (caKey == null)) {
            throw new BadInputException("a CA needs its certificate and its key", "give both --ca-cert and --ca-key");
        }
    }

    private ClusterInit.Result shakeHands(
            CommandContext cli, NodeFolder node, @Nullable InitPeers among, List<String> names) {
        InitToken token = tokenFile == null ? null : cli.terminal.parse(tokenFile, InitToken::parse);
        boolean first = among == null || among.isFirst();
        List<Secret> passwords = first ? cli.terminal.readPasswords(passwordFile) : List.of();
        CaFolder.Given given = null;
        if (first && caCertificate != null && caKey != null) {
            byte[] key = cli.terminal.read(caKey);
            passwords = cli.passwordsFor(key, caKey, passwords);
            given = new CaFolder.Given(
                    cli.terminal.readContents(caCertificate, passwords),
                    CertificateFile.read(key, Terminal.nameOf(caKey), passwords),
                    key);
        }
        ClusterInit handshake = new ClusterInit(
                node,
                given,
                passwords,
                names,
                cli.wiring.clock(),
                wholeTimeout(Duration.ofMinutes(10)),
                cli.interruption.arm(),
                cli.terminal::tell);
        return among == null ? handshake.alone() : handshake.among(among, requireNonNull(token));
    }

    private List<String> next(Path caFolder, String host, @Nullable InitPeers among) {
        String name = requireNonNullElse(clusterName, "db");
        String certificate = caFolder.resolve(CockroachProfiles.CA).toString();
        String key = caFolder.resolve(CaFolder.KEY).toString();
        String http = new Endpoint(true, host, SavedCockroach.HTTP_PORT).authority();
        List<String> commands = new ArrayList<>();
        if (among != null) {
            commands.add(shellLine(
                    "cockroach",
                    "init",
                    "--certs-dir=" + caFolder,
                    "--host=" + among.self().authority()));
        }
        commands.add(shellLine("keyturn", "cluster", "add", name, "--cockroach", http, "--ca-file", certificate));
        commands.add(shellLine("keyturn", "ca", "import", "--cluster", name, "--cert", certificate, "--key", key));
        return commands;
    }

    private static String shellLine(String... words) {
        return PlainText.shellLine(List.of(words));
    }
}
