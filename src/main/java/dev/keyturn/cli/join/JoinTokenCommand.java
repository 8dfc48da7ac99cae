package dev.keyturn.cli.join;

import static java.util.Objects.requireNonNull;

import dev.keyturn.app.Workspace;
import dev.keyturn.app.certificates.Joins;
import dev.keyturn.base.Durations;
import dev.keyturn.base.Json;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.TextTable;
import dev.keyturn.join.token.JoinRecord;
import dev.keyturn.pki.x509.Cert;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Parameters;

/** A subclass is a command about one join token, which this class finds by its ID. */
abstract class JoinTokenCommand extends Subcommand {
    @Parameters(paramLabel = "ID", description = "The token's ID, or the start of it.")
    private String id = "";

    abstract int run(CommandContext cli, Joins joins, JoinRecord token);

    @Override
    public final int run(CommandContext cli) {
        Workspace workspace = open(cli);
        Joins joins = workspace.joins();
        JoinRecord token = joins.tokens()
                .records()
                .without(each -> !covers(each.cluster()))
                .choose(id);
        if (mayChangeCluster()) {
            restoreInterruptedTrials(cli, workspace, token.cluster());
        }
        return run(cli, joins, token);
    }

    static Json json(CommandContext cli, JoinRecord token) {
        String named = token.terms().node().isEmpty() ? null : token.terms().node();
        Optional<JoinRecord.Use> use = Optional.ofNullable(token.use());
        return new Json()
                .put("id", token.id())
                .put("state", token.state(cli.wiring.clock().instant()).word())
                .put("hosts", token.request().hosts())
                .put("expires", token.expires())
                .put("cluster", token.cluster())
                .put("kind", token.terms().kind().word())
                .put("stage", token.stage().word())
                .put("node", token.arrival() != null ? token.arrival().node() : named)
                .put("address", token.request().address().authority())
                .put("created", token.created())
                .put("used", use.map(JoinRecord.Use::time).orElse(null))
                .put("usedFrom", use.map(JoinRecord.Use::from).orElse(null))
                .put("revoked", token.revoked())
                .put("certificate", token.certificate().map(Cert::sha256).orElse(null))
                .put("accessor", use.map(JoinRecord.Use::accessor).orElse(null))
                .put("warnings", token.terms().warnings());
    }

    static void print(CommandContext cli, List<JoinRecord> tokens) {
        Instant now = cli.wiring.clock().instant();
        TextTable table = new TextTable("ID", "CLUSTER", "STATE", "LEFT", "NODE", "NAMES");
        for (JoinRecord token : tokens) {
            boolean open = token.state(now) == JoinRecord.State.OPEN;
            table.row(
                    token.id(),
                    token.cluster(),
                    token.state(now).word(),
                    open
                            ? Durations.format(
                                    Duration.between(now, token.expires()).truncatedTo(ChronoUnit.SECONDS))
                            : "",
                    switch (token.stage()) {
                        case WAITING -> token.isAwaited(now) ? "waiting" : "";
                        case ISSUED -> token.terms().kind().hasCertificate() ? "certificate issued" : "settings issued";
                        case JOINED ->
                            "in the cluster as "
                                    + requireNonNull(token.arrival()).node();
                    },
                    String.join(",", token.request().hosts()));
        }
        table.printTo(
                cli.terminal,
                "No join tokens. Make one: keyturn join-token create --host NAME --address HOST:PORT --out F");
    }
}
