package dev.keyturn.cert.inventory.check;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cockroach.CertFile;
import dev.keyturn.cockroach.NodeIdentity;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.path.Usage;
import dev.keyturn.pki.x509.Cert;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Holds what a certificate must have for its job.
 *
 * @param principal the common name that is expected, or empty
 */
public record CertRequirements(
        String job, List<String> names, boolean server, boolean client, String principal, Finding.Severity severity) {
    public static final CertRequirements NONE =
            new CertRequirements("", List.of(), false, false, "", Finding.Severity.CRITICAL);

    /** Returns the requirements of a role as {@code --role} names it. */
    public static CertRequirements ofRole(String role, List<String> names) {
        return switch (role) {
            case "" -> new CertRequirements("it", names, false, false, "", Finding.Severity.CRITICAL);
            case "consul-server" ->
                consulServer(names.isEmpty() ? List.of("server.dc1.consul") : names, Finding.Severity.CRITICAL);
            case "cockroach-node" -> cockroachNode(names, true, Finding.Severity.CRITICAL);
            default ->
                throw new BadInputException("there is no role '" + role + "'", "use consul-server or cockroach-node");
        };
    }

    /** A file's name only hints at its job. */
    public static CertRequirements ofFile(String name) {
        if (name.equals(CertFile.NODE.fileName())) {
            return cockroachNode(List.of(), true, Finding.Severity.WARNING);
        }
        return name.matches(".+-server-consul-\\d+\\.pem")
                ? consulServer(
                        List.of("server." + name.replaceFirst("-server-consul-.*", "") + ".consul"),
                        Finding.Severity.WARNING)
                : NONE;
    }

    public static CertRequirements consulServer(List<String> names, Finding.Severity severity) {
        return new CertRequirements("a Consul server", names, true, true, "", severity);
    }

    /** A node that has client.node.crt dials with that. */
    public static CertRequirements cockroachNode(List<String> names, boolean dials, Finding.Severity severity) {
        return new CertRequirements("a CockroachDB node", names, true, dials, dials ? "node" : "", severity);
    }

    public static CertRequirements ofPort(String job, List<String> names, Finding.Severity severity) {
        return new CertRequirements(job, names, true, false, "", severity);
    }

    public static CertRequirements ofDialler(String job, String principal) {
        return new CertRequirements(job, List.of(), false, true, principal, Finding.Severity.CRITICAL);
    }

    /** Only Consul's and CockroachDB's jobs ask for the client's usage. */
    boolean isForCluster() {
        return client;
    }

    /** Returns the usages that the leaf has, and that a CA on each of its paths takes away. */
    List<Finding> checkPath(Cert leaf, PathBuilder chains) {
        return Stream.of(Usage.values())
                .filter(usage -> (usage == Usage.SERVER ? server : client) && usage.isAllowedBy(leaf))
                .flatMap(usage -> chains
                        .bar(leaf, usage)
                        .map(why -> new Finding(
                                Finding.Code.MISSING_USAGE,
                                severity,
                                job + " needs the extended key usage " + usage.word() + ", and " + why,
                                "issue it again under a CA that allows both serverAuth and clientAuth"))
                        .stream())
                .toList();
    }

    /** A CockroachDB node's flags may say what its peers are called. */
    List<Finding> check(Cert leaf, NodeIdentity identity) {
        List<Finding> findings = new ArrayList<>();
        names.stream()
                .filter(name -> !leaf.names(name))
                .forEach(name -> findings.add(new Finding(
                        Finding.Code.MISSING_NAME,
                        severity,
                        job + " needs the name " + name + ", and this is for " + leaf.hosts(),
                        "issue it again with " + name + " among its alternative names")));
        if (server && !leaf.extensions().forServers()) {
            findings.add(usage("serverAuth"));
        }
        if (client && !leaf.extensions().forClients()) {
            findings.add(usage("clientAuth"));
        }
        if (!principal.isEmpty() && identity.renamesNodes() && !identity.takesForNode(leaf)) {
            findings.add(new Finding(
                    Finding.Code.WRONG_PRINCIPAL,
                    Finding.Severity.WARNING,
                    job + " must fit the nodes' flags, and this does not: " + String.join(" ", identity.flags()),
                    "issue it again with the subject and the names that they ask for"));
        } else if (!principal.isEmpty() && !identity.renamesNodes() && !NodeIdentity.isOfUser(leaf, principal)) {
            findings.add(
                    new Finding(
                            Finding.Code.WRONG_PRINCIPAL,
                            Finding.Severity.WARNING,
                            job + " must be called '" + principal + "', and this is '" + leaf.commonName() + "'"
                                    + (leaf.extensions().uris().isEmpty()
                                            ? ""
                                            : " with "
                                                    + PlainText.few(
                                                            leaf.extensions().uris())),
                            "issue it with CN=" + principal
                                    + ", unless the nodes accept it by --cert-principal-map or --node-cert-distinguished-name"));
        }
        return findings;
    }

    private Finding usage(String usage) {
        return new Finding(
                Finding.Code.MISSING_USAGE,
                severity,
                job + " needs the extended key usage " + usage,
                "issue it again with both serverAuth and clientAuth");
    }
}
