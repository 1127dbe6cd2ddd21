package generated;

import org.objectweb.asm.Type;

/** The types that generated code works with. The numbers are in the JVM's order. */
enum Kind {
    INT("I"), LONG("J"), FLOAT("F"), DOUBLE("D"), NODE("Lgenerated/Node;"), INTS("[I");

    final Type type;

    Kind(String descriptor) { type = Type.getType(descriptor); }

    int width() { return type.getSize(); }

    /** This type's form of an instruction for ints. */
    int opcode(int forInt) { return type.getOpcode(forInt); }
}
