package dev.keyturn.cli.cert;

import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Worded;
import dev.keyturn.cert.inventory.ExpiryThresholds;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.cert.inventory.export.ExportFormat;
import dev.keyturn.cert.inventory.scan.ScanContext;
import dev.keyturn.cli.common.CommandContext;
import dev.keyturn.cli.common.Subcommand;
import dev.keyturn.cli.common.Terminal;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** These options say how an inventory is judged and printed, for {@code cert inspect} and {@code cert scan}. */
final class ReportOptions {
    private static final Duration QUIET = Duration.ofSeconds(2);

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "table (default), details, json, csv, ics, prometheus, html or pem.")
    @Nullable
    String format;

    @Option(
            names = "--within",
            paramLabel = "D",
            description = "An end this near is critical (default 7d). One within 30 days is a warning.")
    Duration within = ExpiryThresholds.USUAL;

    @Option(names = "--at", paramLabel = "TIME", description = "Judge as of this date or RFC 3339 time.")
    @Nullable
    String at;

    @Option(
            names = "--only",
            paramLabel = "SHA256",
            description = "Print just the certificates whose fingerprint starts so.")
    List<String> only = new ArrayList<>();

    private Deadline quiet = Deadline.after(QUIET);

    /** Refuses bad options before any work is done, and returns the format's word. */
    String format(boolean json) {
        String word = format == null ? json ? ExportFormat.JSON.word() : "table" : format.toLowerCase(Locale.ROOT);
        if (json && !word.equals(ExportFormat.JSON.word())) {
            throw new BadInputException(
                    "--json and --format " + word + " ask for different things", "give one of them");
        }
        if (Worded.find(ExportFormat.values(), word).isEmpty() && !word.equals("table") && !word.equals("details")) {
            throw new BadInputException(
                    "there is no format '" + word + "'", "use table, details, json, csv, ics, prometheus, html or pem");
        }
        return word;
    }

    /** A time without a zone is in UTC. */
    @Nullable
    Instant time() {
        if (at == null) {
            return null;
        }
        String text = at.strip().toUpperCase(Locale.ROOT).replace(' ', 'T');
        String withTime = text.contains("T") ? text : text + "T00:00:00";
        try {
            return OffsetDateTime.parse(withTime.matches(".*(Z|[+-]\\d\\d:\\d\\d)") ? withTime : withTime + "Z")
                    .toInstant();
        } catch (DateTimeParseException e) {
            throw new BadInputException(
                    "'" + at + "' is not a time", "write it like 2027-03-01 or 2027-03-01T12:00:00Z", e);
        }
    }

    /** Says something every few seconds, and nothing in a scan that is over sooner. */
    Consumer<ScanContext.Progress> progress(Terminal terminal) {
        quiet = Deadline.after(QUIET);
        return progress -> {
            if (quiet.hasPassed() && progress.done() < progress.total()) {
                quiet = Deadline.after(QUIET);
                terminal.tell("Checked " + progress.done() + " of " + progress.total());
            }
        };
    }

    /** Returns the exit status. */
    int print(CommandContext cli, String word, Inventory whole) {
        List<String> prefixes = only.stream()
                .map(each -> each.replace(":", "").strip().toLowerCase(Locale.ROOT))
                .toList();
        for (String prefix : prefixes) {
            if (whole.items().stream()
                    .noneMatch(item -> item.hasCertificate() && item.id().startsWith(prefix))) {
                throw new KeyturnException(
                        ErrorCode.UNKNOWN_CERTIFICATE,
                        "no certificate's fingerprint starts with '" + prefix + "'",
                        "run it without --only to see them");
            }
        }
        Inventory shown = whole.showing(whole.items().stream()
                .filter(item -> only.isEmpty() || prefixes.stream().anyMatch(item.id()::startsWith))
                .toList());
        Optional<ExportFormat> export = Worded.find(ExportFormat.values(), word);
        if (export.isPresent()) {
            export.get().write(shown, cli.terminal.out());
        } else {
            Instant now = requireNonNullElse(time(), cli.wiring.clock().instant());
            InventoryOutput.print(cli.terminal, shown, now, word.equals("details"));
        }
        Subcommand.mentionUnchecked(cli, shown.unchecked());
        return shown.needsAttention() ? CommandContext.ATTENTION : CommandContext.DONE;
    }
}
