package dev.keyturn.renewal;

/** Is told how a renewal or a rollover goes, on the thread that drives it. */
public interface CertListener {
    void changed(CertRotation rotation);

    void doing(String status);
}
