#include "classfile/opcodes.h"

#define OPCODES(X) /* name, decoded as, operands, implied operand, pops, pushes, control */ \
    X(nop, nop, NONE, 0, "", "", NEXT)                                                      \
    X(aconst_null, aconst_null, NONE, 0, "", "N", NEXT)                                     \
    X(iconst_m1, sipush, SMALL, -1, "", "I", NEXT)                                          \
    X(iconst_0, sipush, SMALL, 0, "", "I", NEXT)                                            \
    X(iconst_1, sipush, SMALL, 1, "", "I", NEXT)                                            \
    X(iconst_2, sipush, SMALL, 2, "", "I", NEXT)                                            \
    X(iconst_3, sipush, SMALL, 3, "", "I", NEXT)                                            \
    X(iconst_4, sipush, SMALL, 4, "", "I", NEXT)                                            \
    X(iconst_5, sipush, SMALL, 5, "", "I", NEXT)                                            \
    X(lconst_0, lconst_0, NONE, 0, "", "J-", NEXT)                                          \
    X(lconst_1, lconst_1, NONE, 0, "", "J-", NEXT)                                          \
    X(fconst_0, fconst_0, NONE, 0, "", "F", NEXT)                                           \
    X(fconst_1, fconst_1, NONE, 0, "", "F", NEXT)                                           \
    X(fconst_2, fconst_2, NONE, 0, "", "F", NEXT)                                           \
    X(dconst_0, dconst_0, NONE, 0, "", "D-", NEXT)                                          \
    X(dconst_1, dconst_1, NONE, 0, "", "D-", NEXT)                                          \
    X(bipush, sipush, BYTE, 0, "", "I", NEXT)                                               \
    X(sipush, sipush, SHORT, 0, "", "I", NEXT)                                              \
    X(ldc, ldc, INDEX1, 0, "", "", NEXT)                                                    \
    X(ldc_w, ldc, INDEX, 0, "", "", NEXT)                                                   \
    X(ldc2_w, ldc, INDEX, 0, "", "", NEXT)                                                  \
    X(iload, iload, LOCAL, 0, "", "I", NEXT)                                                \
    X(lload, lload, LOCAL, 0, "", "J-", NEXT)                                               \
    X(fload, fload, LOCAL, 0, "", "F", NEXT)                                                \
    X(dload, dload, LOCAL, 0, "", "D-", NEXT)                                               \
    X(aload, aload, LOCAL, 0, "", "A", NEXT)                                                \
    X(iload_0, iload, SLOT, 0, "", "I", NEXT)                                               \
    X(iload_1, iload, SLOT, 1, "", "I", NEXT)                                               \
    X(iload_2, iload, SLOT, 2, "", "I", NEXT)                                               \
    X(iload_3, iload, SLOT, 3, "", "I", NEXT)                                               \
    X(lload_0, lload, SLOT, 0, "", "J-", NEXT)                                              \
    X(lload_1, lload, SLOT, 1, "", "J-", NEXT)                                              \
    X(lload_2, lload, SLOT, 2, "", "J-", NEXT)                                              \
    X(lload_3, lload, SLOT, 3, "", "J-", NEXT)                                              \
    X(fload_0, fload, SLOT, 0, "", "F", NEXT)                                               \
    X(fload_1, fload, SLOT, 1, "", "F", NEXT)                                               \
    X(fload_2, fload, SLOT, 2, "", "F", NEXT)                                               \
    X(fload_3, fload, SLOT, 3, "", "F", NEXT)                                               \
    X(dload_0, dload, SLOT, 0, "", "D-", NEXT)                                              \
    X(dload_1, dload, SLOT, 1, "", "D-", NEXT)                                              \
    X(dload_2, dload, SLOT, 2, "", "D-", NEXT)                                              \
    X(dload_3, dload, SLOT, 3, "", "D-", NEXT)                                              \
    X(aload_0, aload, SLOT, 0, "", "A", NEXT)                                               \
    X(aload_1, aload, SLOT, 1, "", "A", NEXT)                                               \
    X(aload_2, aload, SLOT, 2, "", "A", NEXT)                                               \
    X(aload_3, aload, SLOT, 3, "", "A", NEXT)                                               \
    X(iaload, iaload, NONE, 0, "iI", "I", NEXT)                                             \
    X(laload, laload, NONE, 0, "jI", "J-", NEXT)                                            \
    X(faload, faload, NONE, 0, "fI", "F", NEXT)                                             \
    X(daload, daload, NONE, 0, "dI", "D-", NEXT)                                            \
    X(aaload, aaload, NONE, 0, "aI", "E", NEXT)                                             \
    X(baload, baload, NONE, 0, "bI", "I", NEXT)                                             \
    X(caload, caload, NONE, 0, "cI", "I", NEXT)                                             \
    X(saload, saload, NONE, 0, "sI", "I", NEXT)                                             \
    X(istore, istore, LOCAL, 0, "I", "", NEXT)                                              \
    X(lstore, lstore, LOCAL, 0, "J-", "", NEXT)                                             \
    X(fstore, fstore, LOCAL, 0, "F", "", NEXT)                                              \
    X(dstore, dstore, LOCAL, 0, "D-", "", NEXT)                                             \
    X(astore, astore, LOCAL, 0, "A", "", NEXT)                                              \
    X(istore_0, istore, SLOT, 0, "I", "", NEXT)                                             \
    X(istore_1, istore, SLOT, 1, "I", "", NEXT)                                             \
    X(istore_2, istore, SLOT, 2, "I", "", NEXT)                                             \
    X(istore_3, istore, SLOT, 3, "I", "", NEXT)                                             \
    X(lstore_0, lstore, SLOT, 0, "J-", "", NEXT)                                            \
    X(lstore_1, lstore, SLOT, 1, "J-", "", NEXT)                                            \
    X(lstore_2, lstore, SLOT, 2, "J-", "", NEXT)                                            \
    X(lstore_3, lstore, SLOT, 3, "J-", "", NEXT)                                            \
    X(fstore_0, fstore, SLOT, 0, "F", "", NEXT)                                             \
    X(fstore_1, fstore, SLOT, 1, "F", "", NEXT)                                             \
    X(fstore_2, fstore, SLOT, 2, "F", "", NEXT)                                             \
    X(fstore_3, fstore, SLOT, 3, "F", "", NEXT)                                             \
    X(dstore_0, dstore, SLOT, 0, "D-", "", NEXT)                                            \
    X(dstore_1, dstore, SLOT, 1, "D-", "", NEXT)                                            \
    X(dstore_2, dstore, SLOT, 2, "D-", "", NEXT)                                            \
    X(dstore_3, dstore, SLOT, 3, "D-", "", NEXT)                                            \
    X(astore_0, astore, SLOT, 0, "A", "", NEXT)                                             \
    X(astore_1, astore, SLOT, 1, "A", "", NEXT)                                             \
    X(astore_2, astore, SLOT, 2, "A", "", NEXT)                                             \
    X(astore_3, astore, SLOT, 3, "A", "", NEXT)                                             \
    X(iastore, iastore, NONE, 0, "iII", "", NEXT)                                           \
    X(lastore, lastore, NONE, 0, "jIJ-", "", NEXT)                                          \
    X(fastore, fastore, NONE, 0, "fIF", "", NEXT)                                           \
    X(dastore, dastore, NONE, 0, "dID-", "", NEXT)                                          \
    X(aastore, aastore, NONE, 0, "aIO", "", NEXT)                                           \
    X(bastore, bastore, NONE, 0, "bII", "", NEXT)                                           \
    X(castore, castore, NONE, 0, "cII", "", NEXT)                                           \
    X(sastore, sastore, NONE, 0, "sII", "", NEXT)                                           \
    X(pop, pop, NONE, 0, "0", "", NEXT)                                                     \
    X(pop2, pop2, NONE, 0, "01", "", NEXT)                                                  \
    X(dup, dup, NONE, 0, "0", "00", NEXT)                                                   \
    X(dup_x1, dup_x1, NONE, 0, "01", "101", NEXT)                                           \
    X(dup_x2, dup_x2, NONE, 0, "012", "2012", NEXT)                                         \
    X(dup2, dup2, NONE, 0, "01", "0101", NEXT)                                              \
    X(dup2_x1, dup2_x1, NONE, 0, "012", "12012", NEXT)                                      \
    X(dup2_x2, dup2_x2, NONE, 0, "0123", "230123", NEXT)                                    \
    X(swap, swap, NONE, 0, "01", "10", NEXT)                                                \
    X(iadd, iadd, NONE, 0, "II", "I", NEXT)                                                 \
    X(ladd, ladd, NONE, 0, "J-J-", "J-", NEXT)                                              \
    X(fadd, fadd, NONE, 0, "FF", "F", NEXT)                                                 \
    X(dadd, dadd, NONE, 0, "D-D-", "D-", NEXT)                                              \
    X(isub, isub, NONE, 0, "II", "I", NEXT)                                                 \
    X(lsub, lsub, NONE, 0, "J-J-", "J-", NEXT)                                              \
    X(fsub, fsub, NONE, 0, "FF", "F", NEXT)                                                 \
    X(dsub, dsub, NONE, 0, "D-D-", "D-", NEXT)                                              \
    X(imul, imul, NONE, 0, "II", "I", NEXT)                                                 \
    X(lmul, lmul, NONE, 0, "J-J-", "J-", NEXT)                                              \
    X(fmul, fmul, NONE, 0, "FF", "F", NEXT)                                                 \
    X(dmul, dmul, NONE, 0, "D-D-", "D-", NEXT)                                              \
    X(idiv, idiv, NONE, 0, "II", "I", NEXT)                                                 \
    X(ldiv, ldiv, NONE, 0, "J-J-", "J-", NEXT)                                              \
    X(fdiv, fdiv, NONE, 0, "FF", "F", NEXT)                                                 \
    X(ddiv, ddiv, NONE, 0, "D-D-", "D-", NEXT)                                              \
    X(irem, irem, NONE, 0, "II", "I", NEXT)                                                 \
    X(lrem, lrem, NONE, 0, "J-J-", "J-", NEXT)                                              \
    X(frem, frem, NONE, 0, "FF", "F", NEXT)                                                 \
    X(drem, drem, NONE, 0, "D-D-", "D-", NEXT)                                              \
    X(ineg, ineg, NONE, 0, "I", "I", NEXT)                                                  \
    X(lneg, lneg, NONE, 0, "J-", "J-", NEXT)                                                \
    X(fneg, fneg, NONE, 0, "F", "F", NEXT)                                                  \
    X(dneg, dneg, NONE, 0, "D-", "D-", NEXT)                                                \
    X(ishl, ishl, NONE, 0, "II", "I", NEXT)                                                 \
    X(lshl, lshl, NONE, 0, "J-I", "J-", NEXT)                                               \
    X(ishr, ishr, NONE, 0, "II", "I", NEXT)                                                 \
    X(lshr, lshr, NONE, 0, "J-I", "J-", NEXT)                                               \
    X(iushr, iushr, NONE, 0, "II", "I", NEXT)                                               \
    X(lushr, lushr, NONE, 0, "J-I", "J-", NEXT)                                             \
    X(iand, iand, NONE, 0, "II", "I", NEXT)                                                 \
    X(land, land, NONE, 0, "J-J-", "J-", NEXT)                                              \
    X(ior, ior, NONE, 0, "II", "I", NEXT)                                                   \
    X(lor, lor, NONE, 0, "J-J-", "J-", NEXT)                                                \
    X(ixor, ixor, NONE, 0, "II", "I", NEXT)                                                 \
    X(lxor, lxor, NONE, 0, "J-J-", "J-", NEXT)                                              \
    X(iinc, iinc, IINC, 0, "", "", NEXT)                                                    \
    X(i2l, i2l, NONE, 0, "I", "J-", NEXT)                                                   \
    X(i2f, i2f, NONE, 0, "I", "F", NEXT)                                                    \
    X(i2d, i2d, NONE, 0, "I", "D-", NEXT)                                                   \
    X(l2i, l2i, NONE, 0, "J-", "I", NEXT)                                                   \
    X(l2f, l2f, NONE, 0, "J-", "F", NEXT)                                                   \
    X(l2d, l2d, NONE, 0, "J-", "D-", NEXT)                                                  \
    X(f2i, f2i, NONE, 0, "F", "I", NEXT)                                                    \
    X(f2l, f2l, NONE, 0, "F", "J-", NEXT)                                                   \
    X(f2d, f2d, NONE, 0, "F", "D-", NEXT)                                                   \
    X(d2i, d2i, NONE, 0, "D-", "I", NEXT)                                                   \
    X(d2l, d2l, NONE, 0, "D-", "J-", NEXT)                                                  \
    X(d2f, d2f, NONE, 0, "D-", "F", NEXT)                                                   \
    X(i2b, i2b, NONE, 0, "I", "I", NEXT)                                                    \
    X(i2c, i2c, NONE, 0, "I", "I", NEXT)                                                    \
    X(i2s, i2s, NONE, 0, "I", "I", NEXT)                                                    \
    X(lcmp, lcmp, NONE, 0, "J-J-", "I", NEXT)                                               \
    X(fcmpl, fcmpl, NONE, 0, "FF", "I", NEXT)                                               \
    X(fcmpg, fcmpg, NONE, 0, "FF", "I", NEXT)                                               \
    X(dcmpl, dcmpl, NONE, 0, "D-D-", "I", NEXT)                                             \
    X(dcmpg, dcmpg, NONE, 0, "D-D-", "I", NEXT)                                             \
    X(ifeq, ifeq, TARGET, 0, "I", "", BRANCH)                                               \
    X(ifne, ifne, TARGET, 0, "I", "", BRANCH)                                               \
    X(iflt, iflt, TARGET, 0, "I", "", BRANCH)                                               \
    X(ifge, ifge, TARGET, 0, "I", "", BRANCH)                                               \
    X(ifgt, ifgt, TARGET, 0, "I", "", BRANCH)                                               \
    X(ifle, ifle, TARGET, 0, "I", "", BRANCH)                                               \
    X(if_icmpeq, if_icmpeq, TARGET, 0, "II", "", BRANCH)                                    \
    X(if_icmpne, if_icmpne, TARGET, 0, "II", "", BRANCH)                                    \
    X(if_icmplt, if_icmplt, TARGET, 0, "II", "", BRANCH)                                    \
    X(if_icmpge, if_icmpge, TARGET, 0, "II", "", BRANCH)                                    \
    X(if_icmpgt, if_icmpgt, TARGET, 0, "II", "", BRANCH)                                    \
    X(if_icmple, if_icmple, TARGET, 0, "II", "", BRANCH)                                    \
    X(if_acmpeq, if_acmpeq, TARGET, 0, "AA", "", BRANCH)                                    \
    X(if_acmpne, if_acmpne, TARGET, 0, "AA", "", BRANCH)                                    \
    X(goto, goto, TARGET, 0, "", "", JUMP)                                                  \
    X(jsr, jsr, TARGET, 0, "", "N", BRANCH)                                                 \
    X(ret, ret, LOCAL, 0, "", "", END)                                                      \
    X(tableswitch, tableswitch, SWITCH, 0, "I", "", JUMP)                                   \
    X(lookupswitch, lookupswitch, SWITCH, 0, "I", "", JUMP)                                 \
    X(ireturn, ireturn, NONE, 0, "I", "", END)                                              \
    X(lreturn, lreturn, NONE, 0, "J-", "", END)                                             \
    X(freturn, freturn, NONE, 0, "F", "", END)                                              \
    X(dreturn, dreturn, NONE, 0, "D-", "", END)                                             \
    X(areturn, areturn, NONE, 0, "A", "", END)                                              \
    X(return, return, NONE, 0, "", "", END)                                                 \
    X(getstatic, getstatic, INDEX, 0, "", "", NEXT)                                         \
    X(putstatic, putstatic, INDEX, 0, "", "", NEXT)                                         \
    X(getfield, getfield, INDEX, 0, "", "", NEXT)                                           \
    X(putfield, putfield, INDEX, 0, "", "", NEXT)                                           \
    X(invokevirtual, invokevirtual, INDEX, 0, "", "", NEXT)                                 \
    X(invokespecial, invokespecial, INDEX, 0, "", "", NEXT)                                 \
    X(invokestatic, invokestatic, INDEX, 0, "", "", NEXT)                                   \
    X(invokeinterface, invokeinterface, CALL, 0, "", "", NEXT)                              \
    X(invokedynamic, invokedynamic, CALL, 0, "", "", NEXT)                                  \
    X(new, new, INDEX, 0, "", "E", NEXT)                                                    \
    X(newarray, newarray, COUNT, 0, "I", "E", NEXT)                                         \
    X(anewarray, anewarray, INDEX, 0, "I", "E", NEXT)                                       \
    X(arraylength, arraylength, NONE, 0, "[", "I", NEXT)                                    \
    X(athrow, athrow, NONE, 0, "T", "", END)                                                \
    X(checkcast, checkcast, INDEX, 0, "O", "E", NEXT)                                       \
    X(instanceof, instanceof, INDEX, 0, "O", "I", NEXT)                                     \
    X(monitorenter, monitorenter, NONE, 0, "A", "", NEXT)                                   \
    X(monitorexit, monitorexit, NONE, 0, "A", "", NEXT)                                     \
    X(wide, wide, WIDE, 0, "", "", NEXT)                                                    \
    X(multianewarray, multianewarray, ARRAYS, 0, "", "E", NEXT)                             \
    X(ifnull, ifnull, TARGET, 0, "A", "", BRANCH)                                           \
    X(ifnonnull, ifnonnull, TARGET, 0, "A", "", BRANCH)                                     \
    X(goto_w, goto, FAR, 0, "", "", JUMP)                                                   \
    X(jsr_w, jsr, FAR, 0, "", "N", BRANCH)

#define LENGTH(form, length) LENGTH_OF_##form = (length),
enum { MJ_FORMS(LENGTH) };

#define ROW(name, same, form, implied, pops, pushes, control) \
    [JVM_OPC_##name] = {#name,                                \
                        pops,                                 \
                        pushes,                               \
                        sizeof(pops) - 1,                     \
                        sizeof(pushes) - 1,                   \
                        JVM_OPC_##same,                       \
                        MJ_FORM_##form,                       \
                        LENGTH_OF_##form,                     \
                        implied,                              \
                        MJ_CONTROL_##control,                 \
                        MJ_CONTROL_##control == MJ_CONTROL_NEXT && MJ_FORM_##form < MJ_FORM_INDEX1},

const mj_opcode_info mj_opcode_table[JVM_OPC_MAX + 1] = {OPCODES(ROW)};
