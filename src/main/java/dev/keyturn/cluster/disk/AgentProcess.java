package dev.keyturn.cluster.disk;

import dev.keyturn.base.file.InputFiles;
import dev.keyturn.consul.config.AgentDataDir;
import dev.keyturn.consul.config.AgentFlags;
import dev.keyturn.consul.config.AgentSettings;
import dev.keyturn.consul.config.AgentTls;
import dev.keyturn.consul.tls.Member;
import dev.keyturn.host.Host;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.x509.Cert;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A running agent, as its machine describes it. That takes neither a leader nor a certificate that works.
 *
 * @param folder its data directory
 */
record AgentProcess(Host host, Host.Program process, AgentSettings settings, String folder) {
    private static final String HOST_NAME = "/proc/sys/kernel/hostname";

    static List<AgentProcess> on(Host host) {
        List<AgentProcess> agents = new ArrayList<>();
        for (Host.Program process : host.programs("consul", AgentDataDir.OPEN_FILE)) {
            for (String folder : AgentDataDir.around(process.openFiles())) {
                List<String> places = AgentDisk.placesOf(process);
                Host.Listing listing = host.readAll(places);
                Map<String, String> sources =
                        new AgentFlags(process.arguments()).sources(places, listing.files(), listing.links());
                agents.add(new AgentProcess(
                        host, process, new AgentSettings(process.arguments(), List.copyOf(sources.values())), folder));
            }
        }
        return agents;
    }

    String name() {
        return settings.node().isEmpty() ? textOf(HOST_NAME) : settings.node();
    }

    Member asMember(String address) {
        return new Member(
                name(),
                textOf(AgentDataDir.idFile(folder)),
                settings.datacenter(),
                address,
                settings.isServer(),
                true,
                false,
                settings.rpcPort());
    }

    /** Returns whether the file that its HTTPS port is to serve has this certificate. */
    boolean has(Cert leaf) {
        String path = process.resolve(settings.tls().certificates().getOrDefault(AgentTls.Port.HTTPS, "-"));
        return host.readPublic(List.of(path)).listing().files().values().stream()
                .anyMatch(bytes ->
                        CertificateFile.read(bytes, path).certificates().contains(leaf));
    }

    /** Returns the members of its datacenter, itself included, by name and address alone. */
    List<Member> peers() {
        return AgentDataDir.membersIn(contentOf(folder + AgentDataDir.OPEN_FILE));
    }

    private String textOf(String path) {
        return InputFiles.text(contentOf(path)).strip();
    }

    private byte[] contentOf(String path) {
        return host.readAll(List.of(path)).files().getOrDefault(path, new byte[0]);
    }
}
