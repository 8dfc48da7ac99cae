package dev.keyturn.cli.token;

import dev.keyturn.app.Workspace;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.token.audit.AuditFinding;
import dev.keyturn.token.audit.TokenAudit;
import dev.keyturn.token.inventory.ListedToken;
import picocli.CommandLine.Command;

@Command(
        name = "audit",
        description =
                "Scan the tokens, and say what a security review would. Exits 3 on a critical finding, or if some place could not be searched.")
public final class TokenAuditCommand extends Subcommand {
    @Override
    public int run(CommandContext cli) {
        Workspace workspace = open(cli);
        String cluster = cluster(cli, workspace);
        TokenAudit.Report report = workspace.tokens().audit(cluster);
        Json object = new Json()
                .put(
                        "findings",
                        report.findings().stream()
                                .map(each -> json(each, cluster))
                                .toList())
                .errors(report.unchecked());
        cli.answer(json, object, () -> {
            for (AuditFinding each : report.findings()) {
                ListedToken token = each.token();
                cli.terminal.print(each.severity().word() + ", " + each.code().word()
                        + (token == null
                                ? ""
                                : ": '" + PlainText.shorten(token.token().title(), 60) + "'"));
                cli.terminal.print("  " + each.message() + "; " + each.advice());
                cli.terminal.print("  " + each.remedy(cluster));
            }
            cli.terminal.print(
                    report.findings().isEmpty()
                            ? "There is no finding."
                            : PlainText.count(report.findings().size(), "finding") + ".");
        });
        int status = mentionUnchecked(cli, report.unchecked());
        return report.findings().stream().anyMatch(each -> each.severity() == AuditFinding.Severity.CRITICAL)
                ? CommandContext.ATTENTION
                : status;
    }

    private static Json json(AuditFinding finding, String cluster) {
        ListedToken token = finding.token();
        return new Json()
                .put("accessor", token == null ? null : token.accessor())
                .put("description", token == null ? null : token.token().description())
                .put("code", finding.code().word())
                .put("severity", finding.severity().word())
                .put("message", finding.message())
                .put("advice", finding.advice())
                .put("remedy", finding.remedy(cluster));
    }
}
