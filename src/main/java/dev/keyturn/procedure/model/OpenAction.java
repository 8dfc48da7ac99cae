package dev.keyturn.procedure.model;

import dev.keyturn.base.ErrorCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Something that the administrator can do to a procedure now. The window makes a button of it, and the command line a command.
 *
 * @param id names the procedure, or the member of it that the action is for
 * @param label is on its button; it is empty where the window has a better place for the action
 * @param question is asked first, unless it is null
 */
public record OpenAction(
        Type type,
        String id,
        String label,
        Resumption resumption,
        Rank rank,
        @Nullable Question question) {
    /** The kinds of action, in the order of their buttons. */
    public enum Type {
        CLIENT_FILES,
        CONSENT,
        REVIEW,
        APPROVE,
        RESUME,
        ADD_HOLDER,
        AMEND,
        ACCEPT,
        SKIP,
        COPY_SECRET,
        CONFIRM,
        ROLL_BACK,
        FORGET
    }

    /** How strongly an action is suggested. */
    public enum Rank {
        /** It is possible. */
        OPEN,
        /** It gets past the pause. */
        REMEDY,
        /** It is the remedy to try first. */
        PRIMARY
    }

    /** Says what follows from an action, in paragraphs. The verb is the answer that goes ahead. */
    public record Question(String title, List<String> text, List<String> items, String verb) {
        public Question(String title, String text, String verb) {
            this(title, List.of(text), List.of(), verb);
        }
    }

    public static OpenAction of(Type type, String id, String label) {
        return new OpenAction(type, id, label, Resumption.AS_IT_IS, Rank.OPEN, null);
    }

    public static OpenAction resume(String id) {
        return of(Type.RESUME, id, "Resume");
    }

    public static OpenAction rollBack(String id) {
        return of(Type.ROLL_BACK, id, "Roll back…").ranked(Rank.REMEDY);
    }

    public static OpenAction accept(String id, ErrorCode code, String consequence) {
        return of(Type.ACCEPT, id, "Accept…")
                .bringing(Resumption.AS_IT_IS.overruling(code))
                .ranked(Rank.REMEDY)
                .asking(new Question("Accept this and resume?", consequence, "Accept and resume"));
    }

    public OpenAction bringing(Resumption brought) {
        return new OpenAction(type, id, label, brought, rank, question);
    }

    public OpenAction ranked(Rank next) {
        return new OpenAction(type, id, label, resumption, next, question);
    }

    public OpenAction asking(@Nullable Question asked) {
        return new OpenAction(type, id, label, resumption, rank, asked);
    }

    /** Returns the same as a command, with capitals for what the administrator has to fill in. */
    public String asCommand() {
        return "keyturn rotation "
                + switch (type) {
                    case RESUME, CONSENT, ACCEPT, CONFIRM -> "resume " + id + resumption.asOptions();
                    case ADD_HOLDER, REVIEW ->
                        "resume " + id
                                + (resumption.equals(Resumption.AS_IT_IS) ? " --to HOLDER" : resumption.asOptions());
                    case APPROVE -> "approve " + id;
                    case AMEND -> "resume " + id + " --without NODES";
                    case SKIP -> "resume " + id + " --skip N";
                    case COPY_SECRET -> "secret " + id + " --out FILE";
                    case CLIENT_FILES -> "clients " + id + " --out D [--reissue CERTIFICATE]...";
                    case ROLL_BACK -> "rollback " + id;
                    case FORGET -> "forget " + id;
                };
    }
}
