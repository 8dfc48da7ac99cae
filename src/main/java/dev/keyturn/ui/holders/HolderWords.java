package dev.keyturn.ui.holders;

import dev.keyturn.base.PlainText;
import dev.keyturn.cluster.saved.NodePattern;
import dev.keyturn.token.holder.AgentHolder;
import dev.keyturn.token.holder.Holder;
import dev.keyturn.ui.common.Texts;

/** Names a holder without its syntax. */
public final class HolderWords {
    private HolderWords() {}

    /** Returns what it is, and on which nodes. */
    public static String of(Holder holder) {
        String what = what(holder, holder.argument());
        return holder.nodes().isEmpty()
                ? what
                : Texts.get("picture.on", what, Texts.few(holder.nodes(), NodePattern::text));
    }

    static String what(Holder holder, String argument) {
        return PlainText.line(Texts.get(
                        "picture.kind." + holder.kind().word(),
                        holder instanceof AgentHolder ? argument.replace('_', ' ') : argument)
                .strip());
    }
}
