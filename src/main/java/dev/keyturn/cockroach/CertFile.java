package dev.keyturn.cockroach;

import java.util.Optional;
import java.util.stream.Stream;

/** The certificates that a node loads, each from a file of a fixed name. */
public enum CertFile {
    CA("ca.crt", "ca"),
    NODE("node.crt", "node"),
    CLIENT_CA("ca-client.crt", "client_ca"),
    NODE_CLIENT("client.node.crt", "node_client"),
    UI_CA("ca-ui.crt", "ui_ca"),
    UI("ui.crt", "ui"),
    /** This is the CA of tenants' SQL servers. A node names it in a handshake among those for clients, and lists it nowhere. */
    TENANT_CA("ca-client-tenant.crt", "ca_client_tenant");

    private final String fileName;
    private final String gauge;

    CertFile(String fileName, String gauge) {
        this.fileName = fileName;
        this.gauge = gauge;
    }

    public static Optional<CertFile> named(String fileName) {
        return Stream.of(values())
                .filter(each -> each.fileName.equals(fileName))
                .findFirst();
    }

    public String fileName() {
        return fileName;
    }

    public boolean isAuthority() {
        return this == CA || this == CLIENT_CA || this == UI_CA || this == TENANT_CA;
    }

    /** Returns the file that a gauge tells of, or the gauge's own name for one that newer versions have added. */
    static String ofGauge(String suffix) {
        return Stream.of(values())
                .filter(each -> each.gauge.equals(suffix))
                .map(CertFile::fileName)
                .findFirst()
                .orElse(suffix.replace('_', '-'));
    }
}
