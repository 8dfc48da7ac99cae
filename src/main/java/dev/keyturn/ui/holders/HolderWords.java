package dev.keyturn.ui.holders;

import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.token.inventory.ListedToken;
import dev.keyturn.ui.common.Texts;
import java.util.List;

/** Names a holder without its syntax, and tokens by their titles. */
public final class HolderWords {
    private HolderWords() {}

    /** Returns what it is, and on which nodes. */
    public static String of(Holder holder) {
        String what = what(holder, holder.argument());
        return holder.nodes().isEmpty()
                ? what
                : Texts.get("picture.on", what, Texts.few(holder.nodes(), NodePattern::text));
    }

    public static String ofTokens(List<ListedToken> tokens) {
        return Texts.few(tokens, each -> Texts.heading(each.token().title()));
    }

    static String what(Holder holder, String argument) {
        return PlainText.line(Texts.get(
                        "picture.kind." + holder.kind().word(),
                        holder instanceof AgentHolder ? argument.replace('_', ' ') : argument)
                .strip());
    }
}
