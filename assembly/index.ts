export { BATCH_CAPACITY } from './tally/batch';
