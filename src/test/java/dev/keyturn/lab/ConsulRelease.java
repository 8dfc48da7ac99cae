package dev.keyturn.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The Consul that the tests run on, which {@code -Dconsul=PATH} chooses, and how that release spells its settings. */
public final class ConsulRelease {
    private static Path program;
    private static int[] version;

    private ConsulRelease() {}

    static synchronized Path program() {
        if (program == null) {
            program = Programs.get("consul", "consul=1.7.3");
        }
        return program;
    }

    public static synchronized boolean isAtLeast(int major, int minor) {
        if (version == null) {
            ProcessBuilder builder = new ProcessBuilder(program().toString(), "version").redirectErrorStream(true);
            builder.environment().put("CHECKPOINT_DISABLE", "1");
            String output =
                    Io.get(() -> new String(builder.start().getInputStream().readAllBytes(), UTF_8));
            Matcher found = Pattern.compile("Consul v?(\\d+)\\.(\\d+)").matcher(output);
            assertThat(found.find()).as("%s version: %s", program(), output).isTrue();
            version = new int[] {Integer.parseInt(found.group(1)), Integer.parseInt(found.group(2))};
        }
        return version[0] > major || (version[0] == major && version[1] >= minor);
    }

    /** The blockers for reloading an agent that has configured checks and does not persist its tokens. */
    public static List<String> reloadBlockers() {
        return isAtLeast(1, 8) ? List.of("agent-would-forget") : List.of("agent-would-forget", "reload-resets-checks");
    }

    public static String caFile(Object path) {
        return tls("defaults", "ca_file = \"" + path + "\"");
    }

    public static String certificate(Object certificate, Object key) {
        return tls("defaults", "cert_file = \"" + certificate + "\"\nkey_file = \"" + key + "\"");
    }

    public static String verifyIncoming() {
        return tls("defaults", "verify_incoming = true");
    }

    public static String verifyIncomingRpc() {
        return hasTlsStanza() ? tls("internal_rpc", "verify_incoming = true") : "verify_incoming_rpc = true\n";
    }

    public static String verifyIncomingHttps() {
        return hasTlsStanza() ? tls("https", "verify_incoming = true") : "verify_incoming_https = true\n";
    }

    /** A gRPC port that speaks TLS. Current servers open one unless it is set to -1. */
    public static String grpcPort(int port) {
        return "ports { " + grpcSetting() + " = " + port + " }\n";
    }

    public static String grpcAddress(String address) {
        return "addresses { " + grpcSetting() + " = \"" + address + "\" }\n";
    }

    /** What every agent of the lab has. A file may have each stanza only once. */
    static String trusting(String caFile) {
        String verify = "verify_outgoing = true\nverify_server_hostname = true\n";
        return hasTlsStanza()
                ? "tls {\ndefaults { ca_file = \"" + caFile + "\" }\ninternal_rpc {\n" + verify + "}\n}\n"
                : caFile(caFile) + verify;
    }

    static String grpcSetting() {
        return isAtLeast(1, 14) ? "grpc_tls" : "grpc";
    }

    static String initialManagement(String secret) {
        return "acl { tokens { " + (isAtLeast(1, 11) ? "initial_management" : "master") + " = \"" + secret + "\" } }\n";
    }

    private static boolean hasTlsStanza() {
        return isAtLeast(1, 12);
    }

    private static String tls(String section, String settings) {
        return hasTlsStanza() ? "tls { " + section + " {\n" + settings + "\n} }\n" : settings + "\n";
    }
}
