package dev.keyturn.cockroach;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.PlainText;
import dev.keyturn.pki.issue.CertificateProfile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The certificates that CockroachDB expects, and the names of their files. */
public final class CockroachProfiles {
    public static final String CA = CertFile.CA.fileName();
    public static final String NODE = CertFile.NODE.fileName();
    public static final String NODE_KEY = "node.key";
    public static final int USUAL_PORT = 26257;

    private static final String ORGANIZATION = "Cockroach";

    private CockroachProfiles() {}

    /** A node dials its peers with it too, and never becomes ready without both uses. */
    public static CertificateProfile node(List<String> hosts) {
        if (hosts.isEmpty()) {
            throw new BadInputException(
                    "the node has no name", "give the one that it advertises, and any that clients dial (--host NAME)");
        }
        return new CertificateProfile("node", ORGANIZATION, hosts, true, true);
    }

    public static CertificateProfile client(String user) {
        if (!user.matches("[a-z0-9_][a-z0-9_.-]{0,62}")) {
            throw new BadInputException(
                    "'" + user + "' is not a SQL user's name", "give one in lower case (--user NAME)");
        }
        return new CertificateProfile(user, ORGANIZATION, List.of(), false, true);
    }

    /** Returns the command that starts a node from its folder, with the flags that it must share with its peers. An empty
     * listening address is left to CockroachDB. */
    public static String startCommand(
            String folder, String listen, String advertise, List<String> peers, List<String> shared) {
        List<String> words = new ArrayList<>(List.of("cockroach", peers.isEmpty() ? "start-single-node" : "start"));
        Collections.addAll(words, "--certs-dir=" + folder, "--listen-addr=" + listen, "--advertise-addr=" + advertise);
        words.add("--join=" + String.join(",", peers));
        words.removeIf(word -> word.endsWith("-addr=") || word.equals("--join="));
        words.addAll(shared);
        return PlainText.shellLine(words);
    }
}
