/**
 * For an effect that asks for something. It returns the effect's clean-up, after which the answer is dropped.
 * Without `fail`, a failure is shown as any other is.
 */
export function whileWanted<Answer>(
  asked: Promise<Answer>,
  take: (answer: Answer) => void,
  fail?: (error: unknown) => void,
): () => void {
  let isWanted = true;
  void asked.then((answer) => isWanted && take(answer), fail && ((error) => isWanted && fail(error)));
  return () => {
    isWanted = false;
  };
}
