package dev.keyturn.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.InputFiles;
import dev.keyturn.base.InputLimit;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.pki.Certificates;
import dev.keyturn.pki.Contents;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The command's streams. Every line is made inert before it is printed. */
public final class Terminal {
    /** Somebody who can be asked. */
    public interface Prompt {
        /** Null at the end of input. */
        @Nullable
        String line(String question);

        @Nullable
        Secret secret(String question);
    }

    private final InputStream in;
    private final PrintWriter out;
    private final PrintWriter err;
    private final @Nullable Prompt prompt;
    private boolean inputTaken;

    public Terminal(InputStream in, OutputStream out, OutputStream err, @Nullable Prompt prompt) {
        this.in = in;
        this.out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(out, UTF_8)));
        this.err = new PrintWriter(err, true, UTF_8);
        this.prompt = prompt;
    }

    public static Terminal system() {
        return new Terminal(
                System.in, System.out, System.err, ConsolePrompt.ifInteractive().orElse(null));
    }

    void print(String line) {
        out.println(PlainText.line(line));
    }

    /** Progress, notices and errors. */
    synchronized void tell(String line) {
        out.flush();
        err.println(PlainText.line(line));
    }

    void complain(String message, String hint) {
        tell("keyturn: " + message);
        if (!hint.isEmpty()) {
            tell("  hint: " + hint);
        }
    }

    PrintWriter out() {
        return out;
    }

    PrintWriter err() {
        return err;
    }

    Optional<Prompt> prompt() {
        out.flush();
        return Optional.ofNullable(prompt);
    }

    /** A token, a password, a key with its certificate, or a request. */
    byte[] read(String file) {
        return read(file, InputLimit.CREDENTIAL);
    }

    /** A file, or standard input for {@code -}. */
    byte[] read(String file, InputLimit limit) {
        if (!file.equals("-")) {
            return InputFiles.read(InputFiles.path(file), limit);
        }
        if (inputTaken) {
            throw new BadInputException("'-' was given for two files", "only one can come from standard input");
        }
        inputTaken = true;
        try {
            return InputFiles.read(in, nameOf(file), limit);
        } catch (IOException e) {
            throw new BadInputException("cannot read standard input: " + InputFiles.reason(e), "", e);
        }
    }

    /** All of the file but the line ends at its end. */
    Secret readPassword(String file) {
        return Secret.of(InputFiles.text(read(file)).replaceFirst("[\\r\\n]+\\z", ""));
    }

    /** None without a file. */
    List<Secret> readPasswords(@Nullable String file) {
        return file == null ? List.of() : List.of(readPassword(file));
    }

    Contents readContents(String file, List<Secret> passwords) {
        return Contents.read(read(file, InputLimit.CERTIFICATES), nameOf(file), passwords);
    }

    /** From a file, a folder, or standard input. */
    List<X509Certificate> readCertificates(String file, List<Secret> passwords) {
        return file.equals("-")
                ? Certificates.read(read(file, InputLimit.CERTIFICATES), nameOf(file), passwords)
                : Certificates.readAuthorities(InputFiles.path(file), passwords);
    }

    static String nameOf(String file) {
        return file.equals("-") ? "standard input" : file;
    }
}
