package dev.keyturn.cert.inventory.export;

import dev.keyturn.base.Worded;
import dev.keyturn.base.file.OutputFolder;
import dev.keyturn.cert.inventory.Inventory;
import dev.keyturn.pki.x509.Cert;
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
        OutputFolder.save(file, out -> write(inventory, out));
    }
}
