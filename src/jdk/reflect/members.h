/* Between the VM's fields and methods and the objects that Java has for them.
 *
 * A Field, Method or Constructor names its member by class and `slot`, which is the member's place in the
 * class file. Every function here that takes a thread may collect, unless it says otherwise. */
#ifndef MJ_JDK_REFLECT_MEMBERS_H
#define MJ_JDK_REFLECT_MEMBERS_H

#include "core/thread.h"

/* A new Method or, for <init>, Constructor. */
mj_object *mj_reflect_method(mj_thread *t, mj_method *method);
mj_object *mj_reflect_field(mj_thread *t, mj_field *field);

/* What a Method or Constructor, or a Field, stands for. */
mj_method *mj_reflected_method(const mj_object *executable);
mj_field *mj_reflected_field(const mj_object *field);

/* Makes a MemberName stand for `method`. Its name and type are filled in when Java asks. */
void mj_member_name_init(mj_object *member, mj_method *method);

#endif
