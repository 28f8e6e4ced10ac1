#pragma once

namespace tunedb {

// The value that Student's t exceeds, on either side, with this chance.
double student_t_limit(double chance, double freedom);

// What to multiply a variance by when it was itself estimated, with this many degrees of freedom, so that
// chance exceeds three errors as seldom as if it were known.
double small_sample_factor(double freedom);

}  // namespace tunedb
