package dev.keyturn.cert.inventory.check;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.cert.inventory.Finding;
import dev.keyturn.cert.inventory.Finding.Code;
import dev.keyturn.cert.inventory.Finding.Severity;
import dev.keyturn.cockroach.CertFile;
import dev.keyturn.cockroach.NodeIdentity;
import dev.keyturn.pki.path.PathBuilder;
import dev.keyturn.pki.path.Usage;
import dev.keyturn.pki.x509.Cert;
import java.util.ArrayList;
import java.util.List;

/**
 * Holds what a certificate must have for its job.
 *
 * @param principal the common name that is expected, or empty
 */
public record CertRequirements(
        String job, List<String> names, List<Usage> usages, String principal, Severity severity) {
    private static final List<Usage> BOTH_ENDS = List.of(Usage.SERVER, Usage.CLIENT);

    public static final CertRequirements NONE = new CertRequirements("", List.of(), List.of(), "", Severity.CRITICAL);

    /** Returns the requirements of a role as {@code --role} names it. */
    public static CertRequirements ofRole(String role, List<String> names) {
        return switch (role) {
            case "" -> new CertRequirements("it", names, List.of(), "", Severity.CRITICAL);
            case "consul-server" ->
                consulServer(names.isEmpty() ? List.of("server.dc1.consul") : names, Severity.CRITICAL);
            case "cockroach-node" -> cockroachNode(names, true, Severity.CRITICAL);
            default ->
                throw new BadInputException("there is no role '" + role + "'", "use consul-server or cockroach-node");
        };
    }

    /** A file's name only hints at its job. */
    public static CertRequirements ofFile(String name) {
        if (name.equals(CertFile.NODE.fileName())) {
            return cockroachNode(List.of(), true, Severity.WARNING);
        }
        String serverName = "server." + name.replaceFirst("-server-consul-.*", "") + ".consul";
        return name.matches(".+-server-consul-\\d+\\.pem") ? consulServer(List.of(serverName), Severity.WARNING) : NONE;
    }

    public static CertRequirements consulServer(List<String> names, Severity severity) {
        return new CertRequirements("a Consul server", names, BOTH_ENDS, "", severity);
    }

    /** A node that has client.node.crt dials with that. */
    public static CertRequirements cockroachNode(List<String> names, boolean dials, Severity severity) {
        return new CertRequirements(
                "a CockroachDB node", names, dials ? BOTH_ENDS : List.of(Usage.SERVER), dials ? "node" : "", severity);
    }

    public static CertRequirements ofPort(String job, List<String> names, Severity severity) {
        return new CertRequirements(job, names, List.of(Usage.SERVER), "", severity);
    }

    public static CertRequirements ofDialler(String job, String principal) {
        return new CertRequirements(job, List.of(), List.of(Usage.CLIENT), principal, Severity.CRITICAL);
    }

    /** Only Consul's and CockroachDB's jobs ask for the client's usage. */
    boolean isForCluster() {
        return usages.contains(Usage.CLIENT);
    }

    /** Returns the usages that the leaf has, and that a CA on each of its paths takes away. */
    List<Finding> checkPath(Cert leaf, PathBuilder chains) {
        return usages.stream()
                .filter(usage -> usage.isAllowedBy(leaf))
                .flatMap(usage -> chains.bar(leaf, usage).map(why -> needs(usage) + ", and " + why).stream())
                .map(message -> Code.MISSING_USAGE.as(
                        severity, message, "issue it again under a CA that allows both serverAuth and clientAuth"))
                .toList();
    }

    /** A CockroachDB node's flags may say what its peers are called. */
    List<Finding> check(Cert leaf, NodeIdentity identity) {
        List<Finding> findings = new ArrayList<>();
        for (String name : names) {
            if (!leaf.names(name)) {
                findings.add(Code.MISSING_NAME.as(
                        severity,
                        job + " needs the name " + name + ", and this is for " + leaf.hosts(),
                        "issue it again with " + name + " among its alternative names"));
            }
        }
        for (Usage usage : usages) {
            if (!usage.isAllowedBy(leaf)) {
                findings.add(Code.MISSING_USAGE.as(
                        severity, needs(usage), "issue it again with both serverAuth and clientAuth"));
            }
        }
        if (!principal.isEmpty() && identity.renamesNodes() && !identity.takesForNode(leaf)) {
            findings.add(Code.WRONG_PRINCIPAL.warning(
                    job + " must fit the nodes' flags, and this does not: " + String.join(" ", identity.flags()),
                    "issue it again with the subject and the names that they ask for"));
        } else if (!principal.isEmpty() && !identity.renamesNodes() && !NodeIdentity.isOfUser(leaf, principal)) {
            List<String> uris = leaf.extensions().uris();
            String called = "'" + leaf.commonName() + "'" + (uris.isEmpty() ? "" : " with " + PlainText.few(uris));
            findings.add(
                    Code.WRONG_PRINCIPAL.warning(
                            job + " must be called '" + principal + "', and this is " + called,
                            "issue it with CN=" + principal
                                    + ", unless the nodes accept it by --cert-principal-map or --node-cert-distinguished-name"));
        }
        return findings;
    }

    private String needs(Usage usage) {
        return job + " needs the extended key usage " + usage.word();
    }
}
