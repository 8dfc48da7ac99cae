package dev.keyturn.cli.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.app.wiring.Wiring;
import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.Json;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.base.file.InputLimit;
import dev.keyturn.pki.file.CertificateFile;
import dev.keyturn.pki.file.Certificates;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Wraps the command's streams. Every line is made inert before it is printed. */
public final class Terminal implements Json.Output {
    /** A prompt asks the person at the terminal. */
    public interface Prompt {
        /** Returns null at the end of input. */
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

    @Override
    public void printJson(String text) {
        out.println(text);
    }

    public void print(String line) {
        out.println(PlainText.line(line));
    }

    /** Writes progress, a notice or an error to standard error. */
    public synchronized void tell(String line) {
        out.flush();
        err.println(PlainText.line(line));
    }

    public void warn(String message) {
        tell("keyturn: warning: " + message);
    }

    public void complain(String message, String hint) {
        tell("keyturn: " + message);
        if (!hint.isEmpty()) {
            tell("  hint: " + hint);
        }
    }

    /** Does the same, and leads to the code's entry in the manual. */
    public void complain(String message, String hint, ErrorCode code) {
        complain(message, hint);
        tell("  more: keyturn explain " + code.word());
    }

    public PrintWriter out() {
        return out;
    }

    public PrintWriter err() {
        return err;
    }

    public Optional<Prompt> prompt() {
        out.flush();
        return Optional.ofNullable(prompt);
    }

    /** Reads a file as small as a token, a password, a key with its certificate, or a request. */
    public byte[] read(String file) {
        return read(file, InputLimit.CREDENTIAL);
    }

    /** Reads a file, or standard input for {@code -}. */
    public byte[] read(String file, InputLimit limit) {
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

    /** Returns all of the file but the line ends at its end. */
    public Secret readPassword(String file) {
        return Secret.of(InputFiles.text(read(file)).replaceFirst("[\\r\\n]+\\z", ""));
    }

    /** Returns no password if no file is given. */
    public List<Secret> readPasswords(@Nullable String file) {
        return file == null ? List.of() : List.of(readPassword(file));
    }

    public Secret readPassphrase(String file) {
        return Wiring.passphraseIn(read(file), nameOf(file));
    }

    /** Gives the parser the file's text, and the name by which an error calls the file. */
    public <T> T parse(String file, BiFunction<String, String, T> parser) {
        return parser.apply(InputFiles.text(read(file)), nameOf(file));
    }

    public CertificateFile readContents(String file, List<Secret> passwords) {
        return CertificateFile.read(read(file, InputLimit.CERTIFICATES), nameOf(file), passwords);
    }

    /** Reads certificates from a file, a folder, or standard input. */
    public List<X509Certificate> readCertificates(String file, List<Secret> passwords) {
        return file.equals("-")
                ? Certificates.read(read(file, InputLimit.CERTIFICATES), nameOf(file), passwords)
                : Certificates.readAuthorities(InputFiles.path(file), passwords);
    }

    public static String nameOf(String file) {
        return file.equals("-") ? "standard input" : file;
    }
}
