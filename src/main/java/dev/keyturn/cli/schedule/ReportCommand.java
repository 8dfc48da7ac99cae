package dev.keyturn.cli.schedule;

import dev.keyturn.activity.Evidence;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Durations;
import dev.keyturn.base.Json;
import dev.keyturn.base.Worded;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.report.Report;
import dev.keyturn.report.ReportFormat;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "report",
        description =
                "Write the evidence for an auditor: each secret's age against its policy, and every change with its proofs.")
public final class ReportCommand extends Subcommand {
    @Option(
            names = "--since",
            paramLabel = "TIME|D",
            description = "The changes since this time, or of this period. Default 400d.")
    String since = Durations.format(Evidence.KEPT_FOR);

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "html, csv or json. Default: by the file's name, or else html.")
    @Nullable
    String format;

    @Option(names = "--out", paramLabel = "F", description = "The file to write. Default: standard output.")
    String out = "-";

    @Override
    public int run(CommandContext cli) {
        ReportFormat usual = json
                ? ReportFormat.JSON
                : Worded.find(
                                ReportFormat.values(),
                                out.replaceFirst(".*\\.", "").toLowerCase(Locale.ROOT))
                        .orElse(ReportFormat.HTML);
        String word = format == null ? usual.word() : format.toLowerCase(Locale.ROOT);
        ReportFormat chosen = Worded.find(ReportFormat.values(), word)
                .orElseThrow(() -> new BadInputException("there is no format '" + word + "'", "use html, csv or json"));
        if (json && chosen != ReportFormat.JSON) {
            throw new BadInputException(
                    "--json and --format " + word + " ask for different things", "give one of them");
        }
        Instant from = Durations.parseTimeOrAge(since, cli.wiring.clock().instant());
        Report report = open(cli).report(clusterName, from, cli.interruption.arm());
        if (out.equals("-")) {
            chosen.write(report, cli.terminal.out());
        } else {
            OutputFolder.save(InputFiles.path(out), writer -> chosen.write(report, writer));
            cli.answer(json, new Json().put("file", out).errors(report.unchecked()), "Wrote " + out + ".");
        }
        return mentionUnchecked(cli, report.unchecked());
    }
}
