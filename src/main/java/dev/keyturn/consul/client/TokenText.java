package dev.keyturn.consul.client;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.Secret;
import dev.keyturn.base.file.InputFiles;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a token's secret in what was pasted or saved. No error repeats the text. */
public final class TokenText {
    private static final Pattern SENDABLE = Pattern.compile("[!-~]{1,4096}");
    private static final Pattern PADDING = Pattern.compile("[\\u00a0\\u200b\\ufeff]");
    // The output of 'consul acl bootstrap' as text or JSON, and a line of an environment file.
    private static final Pattern LABELLED =
            Pattern.compile("(?:SecretID\"?[ \\t]*:|CONSUL_HTTP_TOKEN[ \\t]*=)[ \\t]*[\"']?([^\\s\"',;]+)");
    private static final Pattern OTHER_VARIABLE = Pattern.compile("[A-Z]+_[A-Z_]+=.*");
    private static final Pattern QUOTED = Pattern.compile("([\"'])(.*)\\1");

    private TokenText() {}

    public static Secret parse(String pasted, String source) {
        String whole = PADDING.matcher(pasted).replaceAll(" ").strip();
        String text = InputFiles.withoutComments(whole).strip();
        if (text.isEmpty()) {
            throw new BadInputException(
                    source + (whole.isEmpty() ? " is empty" : " has nothing but comments"),
                    "give the token's SecretID");
        }
        List<String> labelled = LABELLED.matcher(text)
                .results()
                .map(match -> match.group(1))
                .distinct()
                .toList();
        Matcher quoted = QUOTED.matcher(text);
        String token = labelled.size() == 1 ? labelled.get(0) : quoted.matches() ? quoted.group(2) : text;
        if (labelled.size() > 1
                || !isSendable(token)
                || OTHER_VARIABLE.matcher(token).matches()) {
            throw new BadInputException(source + " does not hold exactly one token", "give the token's SecretID alone");
        }
        return Secret.of(token);
    }

    static boolean isSendable(String token) {
        return SENDABLE.matcher(token).matches();
    }
}
