package dev.keyturn.cert.inventory.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.AtomicFiles;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Worded;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.pki.x509.Cert;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;

/** The forms in which an inventory is written out. Text from a certificate or a cluster stays text in each. */
public enum ExportFormat implements Worded {
    JSON,
    CSV,
    ICS,
    PROMETHEUS,
    HTML,
    PEM;

    public String extension() {
        return this == PROMETHEUS ? "prom" : word();
    }

    public void write(Inventory inventory, PrintWriter out) {
        switch (this) {
            case JSON -> JsonExport.write(inventory, null, out);
            case CSV -> CsvExport.write(inventory, out);
            case ICS -> CalendarExport.write(inventory, out);
            case PROMETHEUS -> PrometheusExport.write(inventory, out);
            case HTML -> HtmlExport.write(inventory, out);
            case PEM ->
                inventory
                        .items()
                        .forEach(item -> item.certificate().map(Cert::pem).ifPresent(out::print));
        }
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
