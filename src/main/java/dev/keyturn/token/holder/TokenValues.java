package dev.keyturn.token.holder;

import dev.keyturn.base.file.InputFiles;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Tells a token's value from other text with the same letters. Consul takes any word as its initial management token,
 * such as "secret" or "root", and that word may also be part of a path, a key, a comment or the value of another setting.
 */
final class TokenValues {
    static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    /** A whole value of this length is the token whatever its setting is called. */
    private static final int DISTINCTIVE = 16;

    private static final int CONTEXT = 120;
    private static final String QUOTE = "\\\\*[\"']?";
    private static final String NAME =
            "(?:token|secret_?id|(?<![a-z0-9_-])(?:master|initial_management|agent(?:_master|_recovery)?"
                    + "|default|replication|dns|config_file_service_registration))";

    /** This ends in a setting, a header, a flag, an XML element, or the name and value of a variable in Kubernetes. */
    private static final Pattern AFTER_NAME =
            Pattern.compile("(?i)(?:" + NAME + QUOTE + "(?:[ \\t]*(?:[:=]|=>|>)|[\\s,]+" + QUOTE + "value" + QUOTE
                    + "[ \\t]*[:=])|[-_]token[ \\t]|bearer[ \\t])[ \\t]*" + QUOTE + "\\z");

    private static final Pattern VALUE_START = Pattern.compile("(?:\\A|[\\s\"'=:>])\\z");
    private static final Pattern VALUE_END = Pattern.compile("\\z|[\\s,;&})\\]<\"']|\\\\+[\"nr]");
    private static final Pattern IN_COMMENT = Pattern.compile("(?:\\A|\\s)(?:#|//)[^\\r\\n]*\\z");
    private static final Pattern ONLY_COMMENTS =
            Pattern.compile("(?:\u00ef\u00bb\u00bf)?(?:\\s|#[^\\r\\n]*+)*+[\"']?\\s*");

    /** A setting is Consul's if its name says so, or if it is called just "token" in a block of Consul's. */
    static final Pattern CONSUL_SETTING = Pattern.compile(
            "(?im)^(?![ \\t]*(?:#|//)).{0,200}?(?:consul[\\w.-]{0,40}token|(?<![\\w.])consul\\w{0,20}\"?\\s{0,20}[:={][^}]{0,400}?(?<!\\w)token)[\"']?[ \\t]*[:=][ \\t]*[\"']?("
                    + UUID + ")");

    static final Pattern ANY_SETTING =
            Pattern.compile("(?im)^(?![ \\t]*(?:#|//)).{0,200}?token[\"']?[ \\t]*[:=][ \\t]*[\"']?(" + UUID + ")");

    /** This ends where the value of a token setting that has none would stand. */
    static final Pattern BLANK_SETTING = Pattern.compile(
            "(?im)^(?![ \\t]*(?:#|//)).{0,200}?(?:consul[\\w.-]{0,40}|(?<![\\w-]))token[\"']?[ \\t]*(?:[:=][ \\t]*([\"'])(?=\\1)|=(?=\\r?$))");

    /** This is a product's name at the start of a block or of a setting. */
    private static final Pattern PRODUCT = Pattern.compile(
            "(?i)(?<![a-z./])(consul|vault|nomad|seal)[\\w.-]{0,40}\"?(?: \"\\w+\")?[ \\t]*[:={\\[\\]]");

    private TokenValues() {}

    /** A UUID is the token wherever it stands. */
    static boolean isUnmistakable(String secret) {
        return secret.length() == 36 && UUID.matcher(secret).matches();
    }
    /** Returns whether the setting that ends here can be Consul's: no other product is named after the last mention of Consul. */
    static boolean isForConsul(String content, int end) {
        return PRODUCT.matcher(InputFiles.withoutComments(content.substring(0, end)))
                .results()
                .reduce((earlier, later) -> later)
                .map(last -> last.group(1).equalsIgnoreCase("consul"))
                .orElse(true);
    }

    static String replaceWord(String content, String from, String to, boolean mayBeBare) {
        StringBuilder result = new StringBuilder();
        int done = 0;
        for (int at = content.indexOf(from); at >= 0; at = content.indexOf(from, Math.max(at + 1, done))) {
            if (isToken(content, at, at + from.length(), from, mayBeBare)) {
                result.append(content, done, at).append(to);
                done = at + from.length();
            }
        }
        return done == 0
                ? content
                : result.append(content, done, content.length()).toString();
    }

    /** Returns whether that stretch, which spells the secret in some way, is a whole value in a place for a token. */
    static boolean isToken(String content, int start, int end, String secret, boolean mayBeBare) {
        if (!VALUE_END.matcher(content).region(end, content.length()).lookingAt()) {
            return false;
        }
        String before = content.substring(Math.max(0, start - CONTEXT), start);
        boolean goesOn = (before.endsWith("\"") || before.endsWith("'")) && content.startsWith(" ", end);
        boolean placed =
                (secret.length() >= DISTINCTIVE && VALUE_START.matcher(before).find())
                        || (!goesOn && followsName(before))
                        || (mayBeBare && isAlone(content, start, end));
        return placed && !IN_COMMENT.matcher(before).find();
    }

    private static boolean followsName(String before) {
        // The search is slow, and most words follow neither a sign, nor "token" or "bearer".
        int last = before.length() - 1;
        while (last >= 0 && " \t\"'\\".indexOf(before.charAt(last)) >= 0) {
            last--;
        }
        return last >= 0
                && ":=>nNrR".indexOf(before.charAt(last)) >= 0
                && AFTER_NAME.matcher(before).find();
    }

    private static boolean isAlone(String content, int start, int end) {
        return content.length() - (end - start) < 4096
                && ONLY_COMMENTS.matcher(content).region(0, start).matches()
                && ONLY_COMMENTS.matcher(content).region(end, content.length()).matches();
    }
}
