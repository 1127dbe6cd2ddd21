#include "classfile/descriptor.h"

int mj_type_size(char letter)
{
    switch (letter) {
    case 'V': return 0;
    case 'Z':
    case 'B': return 1;
    case 'C':
    case 'S': return 2;
    case 'J':
    case 'D': return 8;
    default: return 4;
    }
}

const char *mj_type_keyword(char letter)
{
    switch (letter) {
    case 'Z': return "boolean";
    case 'B': return "byte";
    case 'C': return "char";
    case 'S': return "short";
    case 'I': return "int";
    case 'J': return "long";
    case 'F': return "float";
    case 'D': return "double";
    case 'V': return "void";
    default: return "object";
    }
}

const char *mj_type_end(const char *type)
{
    while (*type == '[') type++;
    return (*type == 'L' ? (const char *)rawmemchr(type, ';') : type) + 1;
}

/* A class's name may hold a parenthesis, so this cannot search for one. */
const char *mj_descriptor_result(const char *descriptor)
{
    const char *type = descriptor + 1;
    while (*type != ')') type = mj_type_end(type);
    return type + 1;
}

int mj_descriptor_slots(const char *descriptor)
{
    int slots = 0;
    for (const char *type = descriptor + 1; *type != ')'; type = mj_type_end(type))
        slots += mj_type_slots(*type);
    return slots;
}

int mj_descriptor_count(const char *descriptor)
{
    int count = 0;
    for (const char *type = descriptor + 1; *type != ')'; type = mj_type_end(type)) count++;
    return count;
}

void mj_text_add_type(mj_text *text, const char *type)
{
    const char *element = type;
    while (*element == '[') element++;
    if (*element == 'L')
        mj_text_add_dotted(text, element + 1, (size_t)(mj_type_end(element) - element - 2));
    else
        mj_text_add(text, mj_type_keyword(*element));
    for (; type < element; type++) mj_text_add(text, "[]");
}

void mj_text_add_method(mj_text *text, const char *holder, const char *name, const char *descriptor)
{
    mj_text_add_type(text, mj_descriptor_result(descriptor));
    mj_text_add(text, " ");
    if (holder) {
        mj_text_add_dotted(text, holder, strlen(holder));
        mj_text_add(text, ".");
    }
    mj_text_format(text, "%s(", name);
    for (const char *type = descriptor + 1; *type != ')'; type = mj_type_end(type)) {
        if (type > descriptor + 1) mj_text_add(text, ", ");
        mj_text_add_type(text, type);
    }
    mj_text_add(text, ")");
}
