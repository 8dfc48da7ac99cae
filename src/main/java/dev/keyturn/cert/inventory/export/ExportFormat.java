package dev.keyturn.cert.inventory.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.AtomicFiles;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Worded;
import dev.keyturn.cert.inventory.Inventory;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.function.BiConsumer;

/** The forms in which an inventory is written out. Text from a certificate or a cluster stays text in each. */
public enum ExportFormat implements Worded {
    JSON("json", JsonExport::write),
    CSV("csv", CsvExport::write),
    ICS("ics", CalendarExport::write),
    PROMETHEUS("prom", PrometheusExport::write),
    HTML("html", HtmlExport::write),
    PEM(
            "pem",
            (inventory, out) ->
                    inventory.items().forEach(item -> item.certificate().ifPresent(each -> out.print(each.pem()))));

    private final String extension;

    @SuppressWarnings("ImmutableEnumChecker") // Each is a plain function.
    private final BiConsumer<Inventory, PrintWriter> writer;

    ExportFormat(String extension, BiConsumer<Inventory, PrintWriter> writer) {
        this.extension = extension;
        this.writer = writer;
    }

    public String extension() {
        return extension;
    }

    public void write(Inventory inventory, PrintWriter out) {
        writer.accept(inventory, out);
        out.flush();
    }

    public void save(Inventory inventory, Path file) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        write(inventory, new PrintWriter(bytes, false, UTF_8));
        try {
            AtomicFiles.write(file, bytes.toByteArray());
        } catch (IOException e) {
            throw new KeyturnException(
                    ErrorCode.FILE_UNWRITABLE,
                    "cannot write " + file + ": " + InputFiles.reason(e),
                    "choose another place",
                    e);
        }
    }
}
