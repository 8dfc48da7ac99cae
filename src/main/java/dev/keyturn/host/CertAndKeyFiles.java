package dev.keyturn.host;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Secret;
import dev.keyturn.pki.file.Keys;
import dev.keyturn.pki.x509.PublicKeyInfo;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Replaces a certificate file and its key on a node. The next key waits beside them until {@link #install}, which can be undone
 * until {@link #settle}. Both may be in one file.
 *
 * @param key empty to replace the certificate alone
 */
public record CertAndKeyFiles(Host host, String certificate, String key) {
    private static final String SCRIPT = Host.script("pair.sh");

    /** Has the node's openssl make the next key, like this one. Returns empty if it has none that works. */
    public Optional<String> makeKey(PublicKeyInfo like) {
        List<String> rsa = List.of("-algorithm", "RSA", "-pkeyopt", "rsa_keygen_bits:" + Keys.strength(like));
        String curve = "ec_paramgen_curve:P-" + Keys.strength(like);
        List<String> options = like.algorithm().equals("RSA")
                ? rsa
                : List.of("-algorithm", "EC", "-pkeyopt", curve, "-pkeyopt", "ec_param_enc:named_curve");
        return write("make_key", options, new byte[0]).find("public").filter(pem -> !pem.isBlank());
    }

    /** Signs the SHA-256 of the content with the next key. */
    public byte[] sign(byte[] content) {
        return call("sign_input", List.of(), content).bytes("signature").orElse(new byte[0]);
    }

    public void sendKey(Secret pem) {
        write("take_key", List.of(Integer.toString(pem.utf8().length)), pem.utf8());
    }

    public void keepKey() {
        write("same_key", List.of(), new byte[0]);
    }

    /** The next key is the one that was kept under this tag. */
    public void recallKey(String tag) {
        write("kept_key", List.of(tag), new byte[0]);
    }

    /** Returns the certificate file that was kept under this tag, if its key was too. */
    public Optional<byte[]> kept(String tag) {
        return call("read_kept", List.of(tag), new byte[0]).bytes("file");
    }

    /**
     * Both files keep their owner and mode, but a key that every user could read becomes the server's user's alone. The
     * first pair that is replaced under a tag stays, with a dot and the tag after its names.
     *
     * @param server gives the ID of the server's process, or nothing; it is asked only for such a key
     */
    public void install(byte[] chain, String tag, Supplier<String> server) {
        boolean exposed =
                call("check_access", List.of(""), new byte[0]).find("exposed").isPresent();
        write("install_pair", List.of(tag, Integer.toString(chain.length), exposed ? server.get() : ""), chain);
    }

    /** Returns what would keep {@link #install} from doing as it says. The server's process may be empty. */
    public Optional<String> obstacle(String process) {
        return call("check_access", List.of(process), new byte[0]).find("obstacle");
    }

    public void deleteKept(String tag) {
        write("delete_kept", List.of(tag), new byte[0]);
    }

    /** Holds the inode numbers of the two files, which are equal by whatever path, and on every machine that mounts them. */
    public record Inodes(String certificate, String key) {}

    public Inodes inodes() {
        ScriptOutput answers = call("say_inodes", List.of(), new byte[0]);
        return new Inodes(answers.text("certificate"), answers.text("key"));
    }

    /** Signs the SHA-256 of the content with a key that is in use. */
    public byte[] signWith(String path, byte[] content) {
        return call("sign_with", List.of(path), content).bytes("signature").orElse(new byte[0]);
    }

    public void putBack() {
        write("put_back", List.of(), new byte[0]);
    }

    public void settle() {
        write("settle", List.of(), new byte[0]);
    }

    private ScriptOutput write(String function, List<String> arguments, byte[] content) {
        return host.hosts()
                .writes
                .around(
                        function + " " + certificate + " on " + host.login().where(),
                        () -> call(function, arguments, content));
    }

    private ScriptOutput call(String function, List<String> arguments, byte[] content) {
        ScriptOutput answers = host.ask(
                SCRIPT,
                Stream.concat(Stream.of(function, certificate, key), arguments.stream())
                        .toList(),
                content);
        return answers.require(
                ErrorCode.FILE_UNWRITABLE,
                "cannot replace " + certificate + " and its key on "
                        + host.login().where(),
                "check the permissions and free space of their folders");
    }
}
